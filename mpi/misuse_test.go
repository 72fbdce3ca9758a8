package mpi_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestBadArgumentsAreNamedAndHarmless(t *testing.T) {
	everywhere(t, []int{3}, func(t testing.TB, c *mpi.Comm) {
		buf, other := make([]int32, 12), make([]int32, 12)
		refused := func(err, class error, words ...string) {
			t.Helper()
			requireError(t, err, class, append(words, fmt.Sprint("rank ", c.Rank()))...)
		}
		for name, form := range sendForms {
			for _, dest := range []int{-1, 3, mpi.AnySource, mpi.Undefined, math.MinInt} {
				refused(form(c, buf, dest, 0), mpi.ErrRank, name, fmt.Sprint("dest is ", dest), "0 to 2")
			}
			for _, tag := range badTags(mpi.AnyTag) {
				refused(form(c, buf, 0, tag), mpi.ErrTag, name, fmt.Sprint("tag is ", tag), "0 to 2147483647")
			}
		}
		for name, form := range receiveForms {
			for _, source := range []int{-1, 3, mpi.AnyTag, mpi.Undefined, math.MaxInt} {
				refused(form(c, source, 0), mpi.ErrRank, name, fmt.Sprint("source is ", source), "0 to 2")
			}
			for _, tag := range badTags(mpi.AnySource) {
				refused(form(c, 0, tag), mpi.ErrTag, name, fmt.Sprint("tag is ", tag), "AnyTag")
			}
		}
		for _, root := range []int{-1, 3, mpi.ProcNull, mpi.AnySource} {
			for name, err := range map[string]error{
				"Bcast":        mpi.Bcast(c, buf, root),
				"Reduce":       mpi.Reduce(c, buf, other, mpi.Sum, root),
				"Gather":       mpi.Gather(c, buf[:4], other, root),
				"Scatter":      mpi.Scatter(c, other, buf[:4], root),
				"Gatherv":      mpi.Gatherv(c, buf, nil, root),
				"Scatterv":     mpi.Scatterv(c, nil, buf, root),
				"Ibcast":       errorOf(mpi.Ibcast(c, buf, root).Wait()),
				"Igatherv":     errorOf(mpi.Igatherv(c, buf, nil, root).Wait()),
				"ScatterValue": errorOf(mpi.ScatterValue(c, []string{"a"}, root)),
				"BcastValue":   errorOf(mpi.BcastValue(c, "a", root)),
				"GatherValue":  errorOf(mpi.GatherValue(c, 1, root)),
			} {
				refused(err, mpi.ErrRank, name, fmt.Sprint("root is ", root), "0 to 2")
			}
		}

		me := c.Rank()
		refused(mpi.Reduce(c, buf, nil, mpi.Sum, me), mpi.ErrCount, "Reduce", "recv", "12")
		refused(mpi.Allreduce(c, buf[:11], other, mpi.Sum), mpi.ErrCount, "Allreduce", "11", "12")
		refused(mpi.Gather(c, buf[:3], other, me), mpi.ErrCount, "Gather", "12", "9")
		refused(mpi.Allgather(c, buf[:5], other), mpi.ErrCount, "Allgather", "12", "15")
		refused(mpi.Alltoall(c, buf[:4], other[:4]), mpi.ErrCount, "Alltoall", "4", "3 ranks")
		refused(mpi.Alltoall(c, buf[:3], other), mpi.ErrCount, "Alltoall")
		refused(mpi.Scatter(c, buf[:11], other[:4], me), mpi.ErrCount, "Scatter", "send has 11", "12")
		refused(mpi.ReduceScatter(c, buf, other, mpi.Sum), mpi.ErrCount, "ReduceScatter", "12", "36")
		refused(mpi.Exscan(c, buf, other[:1], mpi.Sum), mpi.ErrCount, "Exscan", "12")
		refused(mpi.WaitAll(mpi.IreduceScatter(c, buf, other, mpi.Sum)), mpi.ErrCount, "IreduceScatter")
		refused(errorOf(mpi.ScatterValue(c, []int{1}, me)), mpi.ErrCount, "ScatterValue", "3 ranks")
		refused(errorOf(mpi.AlltoallValue(c, []string{"a"})), mpi.ErrCount, "AlltoallValue", "3 ranks")

		refused(errorOf(mpi.Sendrecv(c, buf[:2], me, 0, buf[1:3], me, 0)), mpi.ErrBuffer, "Sendrecv")
		refused(mpi.Reduce(c, buf[:2], buf[1:3], mpi.Sum, me), mpi.ErrBuffer, "Reduce")
		refused(mpi.Allreduce(c, buf[1:3], buf[:2], mpi.Sum), mpi.ErrBuffer, "Allreduce")
		refused(mpi.Gather(c, buf[1:5], buf, me), mpi.ErrBuffer, "Gather", "own block")
		refused(mpi.Allgather(c, buf[(me+1)%3*4:][:4], buf), mpi.ErrBuffer, "Allgather", "own block")
		refused(mpi.Scatter(c, buf, buf[1:5], me), mpi.ErrBuffer, "Scatter", "own block of send")
		refused(mpi.ReduceScatter(c, buf, buf[1:5], mpi.Sum), mpi.ErrBuffer, "ReduceScatter", "own block of send")
		refused(mpi.Scan(c, buf[1:3], buf[:2], mpi.Sum), mpi.ErrBuffer, "Scan")
		refused(mpi.Alltoall(c, buf[:6], buf[3:9]), mpi.ErrBuffer, "Alltoall")

		refused(mpi.Allreduce(c, buf, other, nil), mpi.ErrArg, "Allreduce", "op")
		refused(mpi.Allreduce(c, buf, other, mpi.NewOp[int32](nil)), mpi.ErrArg, "op")
		refused(mpi.Reduce(c, buf, other, func() (none mpi.Reduction[int32]) { return none }, 0), mpi.ErrArg, "op")
		refused(errorOf(mpi.AllreduceValue(c, "a", mpi.NewCommutativeOp[string](nil))), mpi.ErrArg, "AllreduceValue", "op")
		refused(mpi.ReduceScatter(c, buf, other[:4], nil), mpi.ErrArg, "ReduceScatter", "op")
		refused(mpi.Allgatherv(c, []string{"a"}, nil), mpi.ErrType, "Allgatherv", "value form")
		refused(errorOf(c.SplitBy(0)), mpi.ErrArg, "SplitBy", "level is 0", "SameHost")
		refused(errorOf(c.Split(-1, 0)), mpi.ErrArg, "Split", "color is -1", "Undefined")
		refused(mpi.WaitAll(mpi.IrecvValue[int](c, nil, 0, 0)), mpi.ErrArg, "IrecvValue", "dst")
		refused(errorOf(mpi.Sendrecv(c, buf, 3, 0, other, me, 0)), mpi.ErrRank, "Sendrecv", "dest")
		refused(errorOf(mpi.Sendrecv(c, []string{"a"}, me, 0, nil, 3, 0)), mpi.ErrRank, "Sendrecv", "source")

		exercise(t, c)
	})
}

// badTags includes 2^31, where an int holds it.
func badTags(special int) []int {
	highest := math.MaxInt32
	return []int{-1, special, highest + 1, math.MinInt}
}

var receiveForms = map[string]func(c *mpi.Comm, source, tag int) error{
	"Recv":       func(c *mpi.Comm, source, tag int) error { return errorOf(mpi.Recv(c, []int{0}, source, tag)) },
	"Irecv":      func(c *mpi.Comm, source, tag int) error { return mpi.WaitAll(mpi.Irecv(c, []int{0}, source, tag)) },
	"RecvValue":  func(c *mpi.Comm, source, tag int) error { return errorOfBoth(mpi.RecvValue[int](c, source, tag)) },
	"IrecvValue": func(c *mpi.Comm, source, tag int) error { return mpi.WaitAll(mpi.IrecvValue(c, new(int), source, tag)) },
	"Probe":      func(c *mpi.Comm, source, tag int) error { return errorOf(c.Probe(source, tag)) },
	"Iprobe":     func(c *mpi.Comm, source, tag int) error { return errorOfBoth(c.Iprobe(source, tag)) },
	"RecvInit": func(c *mpi.Comm, source, tag int) error {
		return mpi.WaitAll(mpi.RecvInit(c, []int{0}, source, tag).Start())
	},
	"Sendrecv": func(c *mpi.Comm, source, tag int) error {
		return errorOf(mpi.Sendrecv(c, []int{0}, 0, 0, []int{0}, source, tag))
	},
}

func requireUnusable(t testing.TB, c *mpi.Comm, why string) {
	for name, form := range sendForms {
		requireError(t, form(c, nil, 0, 0), mpi.ErrComm, name, why)
	}
	for name, form := range receiveForms {
		requireError(t, form(c, 0, 0), mpi.ErrComm, name, why)
	}
	for name, call := range collectiveCalls {
		requireError(t, call(c, 1), mpi.ErrComm, name, why)
	}
	for _, err := range []error{
		errorOf(mpi.BcastValue(c, 1, 0)),
		errorOf(mpi.AllreduceValue(c, 1, mpi.Sum)),
		errorOf(mpi.GatherValue(c, 1, mpi.Undefined)),
		errorOf(mpi.AllgatherValue(c, 1)),
		errorOf(mpi.AlltoallValue(c, []int{1})),
		errorOf(mpi.ScatterValue(c, []int{1}, mpi.Undefined)),
		errorOf(c.Sub(nil)),
	} {
		requireError(t, err, mpi.ErrComm, why)
	}
	for name, complete := range completions {
		require.ErrorIs(t, errorOf(complete(mpi.IsendValue(c, "a", 0, 0))), mpi.ErrComm, name)
	}
}

func TestNilCommunicatorNeverPanics(t *testing.T) {
	defer watchdog(t)()
	for _, c := range []*mpi.Comm{nil, {}} {
		requireUnusable(t, c, "nil")
		requireUnusable(t, c.WithContext(t.Context()), "nil")
		require.Equal(t, mpi.Undefined, c.Rank())
		require.Zero(t, c.Size())
		require.Empty(t, c.Hostname())
		require.Nil(t, c.Route(0))
		require.Nil(t, c.Subgroups())
		require.Zero(t, c.Group().Size())
		requireNoGrid(t, c)
		require.NoError(t, c.Context().Err())
		require.NoError(t, errorOf(fmt.Fprintln(c.Stdout(), "dropped")))
		require.NoError(t, c.Free())
		require.ErrorIs(t, c.Abort(1), mpi.ErrComm)
	}
	for _, p := range []*mpi.Persistent{nil, {}} {
		require.ErrorIs(t, mpi.WaitAll(p.Start()), mpi.ErrRequest)
	}
}

func TestFreedCommunicatorRefusesCalls(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		alias := c.WithContext(t.Context())
		require.NoError(t, c.Free())
		successor := dup(t, world)
		requireUnusable(t, c, "freed")
		requireUnusable(t, alias, "freed")
		requireError(t, c.Free(), mpi.ErrComm, "Free", "freed")
		exercise(t, successor)
	})
}

func TestNilContextChangesNothing(t *testing.T) {
	var none context.Context
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) { exercise(t, world.WithContext(none)) })
}

func TestErrorsOnADerivedCommunicatorNameTheWorldRank(t *testing.T) {
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) {
		c := split(t, world, 0, -world.Rank())
		requireError(t, mpi.Send(c, []int{1}, 2, 0), mpi.ErrRank, fmt.Sprintf("rank %d (world rank %d)", c.Rank(), world.Rank()))
	})
}
