package mpi_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestRunGivesEveryRankItsNumber(t *testing.T) {
	eachJob(t, awkwardSizes, func(t *testing.T, j job) {
		runs := make([]int, j.ranks)
		var contexts sync.Map
		j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
			require.Equal(t, j.ranks, world.Size())
			require.NoError(t, world.Context().Err())
			runs[world.Rank()]++
			contexts.Store(world.Rank(), world.Context())
		})
		require.Equal(t, slices.Repeat([]int{1}, j.ranks), runs)
		for _, ctx := range contexts.Range {
			require.Error(t, ctx.(context.Context).Err(), "a rank's context outlives the job")
		}
	})
}

func TestRunRefusesBadArgumentsBeforeAnyBodyRuns(t *testing.T) {
	defer watchdog(t)()
	never := func(*mpi.Comm) error { return errBoom }
	var noContext context.Context
	with := func(opt mpi.Option) error { return mpi.Run(t.Context(), 2, never, opt) }
	for _, test := range []struct {
		err  error
		word string
	}{
		{mpi.Run(t.Context(), 0, never), "not 0"},
		{mpi.Run(t.Context(), -1, never), "not -1"},
		{mpi.Run(t.Context(), math.MaxInt, never), "ranks"},
		{mpi.Run(noContext, 2, never), "context"},
		{mpi.Join(noContext, never), "context"},
		{mpi.Run(t.Context(), 2, nil), "body"},
		{mpi.Join(t.Context(), nil), "body"},
		{mpi.Join(t.Context(), never, mpi.WithLayout(1, 1)), "WithLayout"},
		{with(mpi.WithStdout(nil)), "WithStdout"},
		{with(mpi.WithTransport(nil)), "WithTransport"},
		{with(mpi.WithLayout(0, 1)), "layout"},
		{with(mpi.WithLayout(1, 0)), "layout"},
		{with(mpi.WithLayout(-2, -2)), "layout"},
		{with(mpi.WithLayout(math.MaxInt, math.MaxInt)), "layout"},
	} {
		requireError(t, test.err, mpi.ErrArg, test.word)
	}
}

func TestRunPassesOnTheValuesOfItsContext(t *testing.T) {
	type key struct{}
	require.NoError(t, alone(2).run(context.WithValue(t.Context(), key{}, 7), t, func(world *mpi.Comm) error {
		assert.Equal(t, 7, world.Context().Value(key{}))
		return nil
	}))
}

func TestJobsRunSideBySideAndFailAlone(t *testing.T) {
	leaveOut(t, usesPlainGo)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		var started, jobs sync.WaitGroup
		failed := make(chan struct{})
		started.Add(3 * j.ranks)
		for id := range 3 {
			jobs.Go(func() {
				assert.NoError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
					left, right := neighbours(world)
					err := mpi.SendValue(world, id, right, 0)
					started.Done()
					<-failed
					got, _, recvErr := mpi.RecvValue[int](world, left, 0)
					assert.Equal(t, id, got)
					return errors.Join(err, recvErr, world.Barrier())
				}))
			})
		}
		started.Wait()
		assert.ErrorIs(t, j.run(t.Context(), t, func(*mpi.Comm) error { return errBoom }), errBoom)
		close(failed)
		jobs.Wait()
	})
}

func TestARankRunsAJobOfItsOwn(t *testing.T) {
	alone(3).pass(t, func(t testing.TB, world *mpi.Comm) {
		mpitest.Run(t, world.Rank()+1, exercise)
		exercise(t, world)
	})
}

func TestRequestsOutstandingAtReturnAreCancelled(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		reqs, comms := make([][]mpi.Request, j.ranks), make([]*mpi.Comm, j.ranks)
		j.pass(t, func(_ testing.TB, world *mpi.Comm) {
			left, right := neighbours(world)
			comms[world.Rank()] = world
			reqs[world.Rank()] = []mpi.Request{
				mpi.Irecv(world, make([]int32, long), left, 0),
				mpi.IrecvValue(world, new(string), mpi.AnySource, 1),
				mpi.Isend(world, pattern(1, long), right, 2),
				mpi.Issend(world, pattern(1, short), right, 3),
			}
		})
		defer watchdog(t)()
		for _, r := range slices.Concat(reqs...) {
			require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
		}
		for _, c := range comms {
			for name, block := range blockers {
				require.ErrorIs(t, block(c, 0), mpi.ErrComm, name)
			}
			require.ErrorIs(t, c.Barrier(), mpi.ErrComm)
		}
	})
}

// Under the race detector, the last writes find a transfer that has outlived Run.
func TestNoBufferIsInUseAfterRun(t *testing.T) {
	out, in := make([]int32, 8*long), make([]int32, 8*long)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		j.pair(t, func(_ testing.TB, c *mpi.Comm, meet func()) {
			mpi.Isend(c, fill(out, 1), 1, 0)
			meet()
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			require.NoError(t, errorOf(c.Probe(0, 0)))
			mpi.Irecv(c, in, 0, 0)
			meet()
		})
		clear(out)
		clear(in)
		runtime.Gosched()
		requireZeros(t, in)
	})
}

func TestStdoutPassesOnWholeLines(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		var out bytes.Buffer
		j.opts = []mpi.Option{mpi.WithStdout(&out)}
		j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
			twin := dup(t, world)
			for i, piece := range []string{"a%d", "b%d\nc", "%d\n", "unfinished %d"} {
				require.NoError(t, errorOf(fmt.Fprintf(either(i == 1, world, twin).Stdout(), piece, world.Rank())))
				require.NoError(t, world.Barrier())
			}
		})
		var want []string
		for rank := range j.ranks {
			want = append(want, fmt.Sprintf("a%db%[1]d", rank), fmt.Sprint("c", rank), fmt.Sprint("unfinished ", rank))
		}
		require.ElementsMatch(t, want, strings.Split(out.String(), "\n"))
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errBoom }

func TestStdoutReportsTheErrorsOfItsWriter(t *testing.T) {
	err := alone(1, mpi.WithStdout(brokenWriter{})).run(t.Context(), t, func(world *mpi.Comm) error {
		assert.ErrorIs(t, errorOf(fmt.Fprintln(world.Stdout(), "a line")), errBoom)
		assert.NoError(t, errorOf(fmt.Fprint(world.Stdout(), "held back until the body returns")))
		return nil
	})
	require.ErrorIs(t, err, errBoom)
}
