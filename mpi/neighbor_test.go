package mpi_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func graph(t testing.TB, c *mpi.Comm, sources, dests []int) *mpi.Comm {
	t.Helper()
	g, err := c.Graph(sources, dests)
	require.NoError(t, err)
	return g
}

// ringOf returns the graph in which each rank sends to the next.
func ringOf(t testing.TB, c *mpi.Comm) *mpi.Comm {
	left, right := neighbours(c)
	return graph(t, c, []int{left}, []int{right})
}

// requireNeighborsExchange makes every call on neighbours. The i'th source of the caller
// has it as its destination number slot(i).
func requireNeighborsExchange(t testing.TB, c *mpi.Comm, n int, slot func(i int) int) {
	sources, dests := c.Neighbors()
	seed := func(rank, slot int) int { return 100*rank + slot }
	var out []int32
	for i := range dests {
		out = append(out, pattern(seed(c.Rank(), i), n)...)
	}
	in, spread := make([]int32, n*len(sources)), make([]int32, n*len(sources))
	outParts, inParts := evenParts(out, n), evenParts(in, n)
	var outViews, inViews []mpi.View[int32]
	for _, part := range outParts {
		outViews = append(outViews, mpi.ViewOf(part))
	}
	for i := range sources {
		inViews = append(inViews, mpi.Strided(spread[i:], n, 1, len(sources)))
	}
	packed := func(err error) error {
		for i, v := range inViews {
			require.NoError(t, v.Pack(inParts[i]))
		}
		return err
	}
	own := pattern(seed(c.Rank(), 0), n)
	for i, call := range []func() error{
		func() error { return mpi.NeighborAllgather(c, own, in) },
		func() error { return mpi.WaitAll(mpi.IneighborAllgather(c, own, in)) },
		func() error { return mpi.NeighborAlltoall(c, out, in) },
		func() error { return mpi.WaitAll(mpi.IneighborAlltoall(c, out, in)) },
		func() error { return mpi.NeighborAlltoallv(c, outParts, inParts) },
		func() error { return mpi.WaitAll(mpi.IneighborAlltoallv(c, outParts, inParts)) },
		func() error { return packed(mpi.NeighborAlltoallView(c, outViews, inViews)) },
		func() error { return packed(mpi.WaitAll(mpi.IneighborAlltoallView(c, outViews, inViews))) },
	} {
		clear(in)
		clear(spread)
		require.NoError(t, call(), "call %d", i)
		for j, source := range sources {
			if source == mpi.ProcNull {
				requireZeros(t, inParts[j])
			} else {
				requirePattern(t, inParts[j], seed(source, either(i < 2, slot(j), 0)), "call", i, "source", j)
			}
		}
	}
}

func TestWhatGoesAheadArrivesFromBehind(t *testing.T) {
	parallel(t)
	everywhere(t, []int{6}, func(t testing.TB, world *mpi.Comm) {
		for _, dims := range [][]int{{1}, {2}, {5}, {1, 1}, {2, 2}, {3, 1, 2}, {}} {
			for flags := range 1 << len(dims) {
				periodic := make([]bool, len(dims))
				for d := range dims {
					periodic[d] = flags>>d&1 == 1
				}
				c, err := world.Cart(dims, periodic)
				require.NoError(t, err)
				if c == nil {
					continue
				}
				want := []int{}
				for d := range dims {
					behind, ahead := c.Shift(d, 1)
					want = append(want, behind, ahead)
				}
				sources, dests := c.Neighbors()
				require.Equal(t, want, sources)
				require.Equal(t, want, dests)
				for _, n := range []int{short, either(flags == 1<<len(dims)-1, 1500, waits)} {
					requireNeighborsExchange(t, c, n, func(i int) int { return i ^ 1 })
				}
			}
		}
	})
}

func TestGraphsMayRepeatEdgesAndHaveLoops(t *testing.T) {
	parallel(t)
	everywhere(t, []int{1, 2, 7}, func(t testing.TB, world *mpi.Comm) {
		for seed := range uint64(6) {
			random, all := rand.New(rand.NewPCG(seed, 0)), make([][]int, world.Size())
			var sources, slots []int
			for source := range all {
				for slot := range random.IntN(6) {
					dest := either(random.IntN(8) == 0, random.IntN(world.Size()), mpi.ProcNull)
					all[source] = append(all[source], dest)
					if dest == world.Rank() {
						sources, slots = append(sources, source), append(slots, slot)
					}
				}
			}
			c := dup(t, graph(t, world, sources, all[world.Rank()]))
			gotSources, gotDests := c.Neighbors()
			require.Equal(t, sources, gotSources)
			require.Equal(t, all[world.Rank()], gotDests)
			require.Equal(t, world.Rank(), c.Rank())
			clear(gotSources)
			requireNeighborsExchange(t, c, either(seed%3 == 0, short, waits), func(i int) int { return slots[i] })
		}
	})
}

func TestSubGridsHaveNeighbors(t *testing.T) {
	alone(6).pass(t, func(t testing.TB, world *mpi.Comm) {
		c, err := world.Cart([]int{2, 3}, []bool{false, true})
		require.NoError(t, err)
		row, err := c.Sub([]bool{false, true})
		require.NoError(t, err)
		sources, _ := row.Neighbors()
		require.Equal(t, []int{(world.Rank() + 2) % 3, (world.Rank() + 1) % 3}, sources)

		for _, plain := range []*mpi.Comm{nil, world, split(t, c, 0, 0)} {
			sources, dests := plain.Neighbors()
			require.Nil(t, append(sources, dests...))
		}
		dims, _ := ringOf(t, c).Grid()
		require.Nil(t, dims)
	})
}

func TestGraphNamesAnEdgeWhoseEndsDisagree(t *testing.T) {
	everywhere(t, []int{5}, func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		for _, odd := range []struct {
			sources, dests []int // of rank 3
			edge           string
		}{
			{[]int{2}, []int{4, 1}, "from rank 3 to rank 1 has a count of 1 in the dests of rank 3, and of 0 in the sources of rank 1"},
			{[]int{2, 2}, []int{4}, "from rank 2 to rank 3 has a count of 1 in the dests of rank 2, and of 2"},
			{[]int{2}, nil, "from rank 3 to rank 4"},
		} {
			isOdd := world.Rank() == 3
			_, err := world.Graph(either(isOdd, []int{left}, odd.sources), either(isOdd, []int{right}, odd.dests))
			requireError(t, err, mpi.ErrMismatch, "Graph", odd.edge)
		}
		exercise(t, world)
	})
}

// Under a hash that is nearly linear, these edges cancel out, as 164 + 204 is 184 + 184.
func TestGraphNoticesEdgesWhoseRanksHaveOneSum(t *testing.T) {
	alone(209).pass(t, func(t testing.TB, world *mpi.Comm) {
		sources, dests := either(world.Rank() == 184, nil, []int{208, 208}), either(world.Rank() == 208, nil, []int{164, 204})
		requireError(t, errorOf(world.Graph(sources, dests)), mpi.ErrMismatch, "from rank 208 to rank 164")
	})
}

func TestNeighborCallsCheckTheirArguments(t *testing.T) {
	alone(3).pass(t, func(t testing.TB, world *mpi.Comm) {
		c, err := world.Cart([]int{3}, []bool{true})
		require.NoError(t, err)
		buf := int32s(8)
		parts := evenParts(buf, 2)
		requireError(t, errorOf(world.Graph([]int{0, 3}, nil)), mpi.ErrRank, "sources[1] is 3")
		requireError(t, errorOf(world.Graph(nil, []int{mpi.AnySource})), mpi.ErrRank, "dests[0]", "AnySource")
		require.ErrorIs(t, errorOf((*mpi.Comm)(nil).Graph(nil, nil)), mpi.ErrComm)
		require.ErrorIs(t, mpi.NeighborAlltoall[int32](nil, nil, nil), mpi.ErrComm)
		requireError(t, mpi.NeighborAlltoall(world, buf, buf), mpi.ErrArg, "NeighborAlltoall", "Cart or Graph")
		requireError(t, mpi.NeighborAlltoall(c, buf[:3], buf[4:]), mpi.ErrCount, "send has 3 elements, not a multiple of the 2 destinations")
		requireError(t, mpi.NeighborAllgather(c, buf[:1], buf[4:]), mpi.ErrCount, "recv has 4 elements, not 1 for each of 2 sources")
		requireError(t, mpi.WaitAll(mpi.IneighborAlltoallv(c, parts[:2], parts[1:])), mpi.ErrCount, "IneighborAlltoallv", "recv has 3 parts, not one for each of 2 sources")
		requireError(t, mpi.NeighborAlltoallv(c, parts[:2], parts[1:3]), mpi.ErrBuffer, "send[1]", "recv[0]")
		requireError(t, mpi.NeighborAlltoallv(c, parts[:2], [][]int32{buf[4:6], buf[5:7]}), mpi.ErrBuffer, "recv[0] and recv[1]", "received twice")
		require.ErrorIs(t, mpi.NeighborAlltoall(c, make([]string, 2), make([]string, 2)), mpi.ErrType)
		requireNeighborsExchange(t, c, short, func(i int) int { return i ^ 1 })
	})
}

func TestNeighborsThatDisagreeOnALengthFail(t *testing.T) {
	for _, n := range []int{0, 2, 4, waits} {
		eachJob(t, []int{3}, func(t *testing.T, j job) {
			err := j.run(t.Context(), t, func(world *mpi.Comm) error {
				return mpi.NeighborAlltoallv(ringOf(t, world), [][]int32{int32s(either(world.Rank() == 1, 3, n))}, [][]int32{int32s(3)})
			})
			requireError(t, err, mpi.ErrMismatch, fmt.Sprintf("NeighborAlltoallv with different lengths: rank 1 sends %d elements, and rank 2 expects 3", n))
		})
	}
}

func TestNeighborCallsWaitOnlyForNeighbors(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		peers := [][]int{{1}, {0}, nil}[world.Rank()]
		c := graph(t, world, peers, peers)
		if world.Rank() == 2 {
			expect(t, world, 0, short, 0, 0)
		}
		requireNeighborsExchange(t, c, short, func(int) int { return 0 })
		if world.Rank() == 0 {
			send(t, world, 0, short, 2, 0)
		}
	})
}

// haloOf returns the arguments for an exchange of columns of n elements on a ring.
func haloOf(c *mpi.Comm, n int) (send, recv []mpi.View[int32]) {
	buf := pattern(c.Rank(), 2*n)
	return []mpi.View[int32]{mpi.Strided(buf, n, 1, 2)}, []mpi.View[int32]{mpi.Strided(buf[1:], n, 1, 2)}
}

func TestCancellingANeighborCallRevokes(t *testing.T) {
	shortAndLong(t, func(t *testing.T, n int) {
		everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
			c := ringOf(t, world)
			send, recv := haloOf(c, n)
			require.NoError(t, world.Barrier())
			switch world.Rank() {
			case 0:
				r := mpi.IneighborAlltoallView(c, send, recv)
				r.Cancel()
				require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
			case 2:
				requireError(t, errorOf(mpi.RecvView(c, recv[0], 1, 0)), mpi.ErrRevoked, "rank 0 cancelled IneighborAlltoallView")
				require.ErrorIs(t, mpi.NeighborAlltoallView(c, send, recv), mpi.ErrRevoked)
			}
			exercise(t, world)
		})
	})
}

func TestAFailedNeighborEndsTheCall(t *testing.T) {
	shortAndLong(t, func(t *testing.T, n int) {
		everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
			c := ringOf(t, world)
			send, recv := haloOf(c, n)
			require.NoError(t, mpi.NeighborAlltoallView(c, send, recv))
			require.NoError(t, world.Barrier())
			perishIf(world.Rank() == 2)
			// Rank 1 only sends to the failed rank, which it need not notice.
			if err := mpi.NeighborAlltoallView(c, send, recv); err != nil || world.Rank() == 0 {
				requireError(t, err, mpi.ErrProcFailed, "NeighborAlltoallView", "world rank 2")
			}
			c = ringOf(t, shrink(t, c))
			requireNeighborsExchange(t, c, n, func(int) int { return 0 })
		}, mpi.WithRecovery())
	})
}

func TestSparseAlltoallvNamesAPartThatIsEmptyAtOneEnd(t *testing.T) {
	for _, extra := range []string{"send", "recv"} {
		for words, call := range map[string]func(c *mpi.Comm, send, recv [][]int32) error{
			fmt.Sprintf("send[%d] on rank %d and recv[%[2]d] on rank %[1]d", either(extra == "send", 7, 12), either(extra == "send", 12, 7)): mpi.Alltoallv[int32],
			"empty at only one of its two ends": func(c *mpi.Comm, send, recv [][]int32) error { return mpi.WaitAll(mpi.Ialltoallv(c, send, recv)) },
		} {
			err := placed(20, 2, 2).run(t.Context(), t, func(c *mpi.Comm) error {
				send, recv := slices.Repeat([][]int32{nil}, c.Size()), slices.Repeat([][]int32{nil}, c.Size())
				left, right := neighbours(c)
				send[right], recv[left] = int32s(2), int32s(2)
				if c.Rank() == 7 {
					either(extra == "send", recv, send)[12] = int32s(1)
				}
				return call(c, send, recv)
			})
			requireError(t, err, mpi.ErrMismatch, words)
		}
	}
}

// Each rank has its one partner in the other process. A message for each empty part would make ranks²/2.
func TestASparseAlltoallvSendsAFewMessagesForEachRank(t *testing.T) {
	const ranks = 200
	for name, call := range map[string]func(c *mpi.Comm, send, recv [][]int32) error{
		"Alltoallv":  mpi.Alltoallv[int32],
		"Ialltoallv": func(c *mpi.Comm, send, recv [][]int32) error { return mpi.WaitAll(mpi.Ialltoallv(c, send, recv)) },
	} {
		counter := &census{frames: make(map[[2]int]int)}
		placed(ranks, 2, 1, mpi.WithTransport(counter), mpi.WithParam("transports", "census")).pass(t, func(t testing.TB, c *mpi.Comm) {
			partner := (c.Rank() + ranks/2) % ranks
			send, recv := make([][]int32, ranks), make([][]int32, ranks)
			send[partner], recv[partner] = pattern(c.Rank(), short), int32s(short)
			require.NoError(t, call(c, send, recv))
			requirePattern(t, recv[partner], partner)
		})
		frames := counter.frames[[2]int{0, 1}] + counter.frames[[2]int{1, 0}]
		require.GreaterOrEqual(t, frames, ranks, name)
		require.Less(t, frames, 5*ranks, name)
	}
}
