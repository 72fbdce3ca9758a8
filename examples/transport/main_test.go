package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
	"github.com/mpigo/mpigo/transports/transporttest"
)

func TestConformance(t *testing.T) { transporttest.RunWithTimeout(t, unixTransport{}, time.Second/2) }

func TestRingRunsOverTheTransport(t *testing.T) {
	var out strings.Builder
	require.NoError(t, mpi.Run(t.Context(), 3, ring,
		mpi.WithLayout(1, 3), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"), mpi.WithStdout(&out)))
	require.ElementsMatch(t, []string{"rank 0 got 2 over unix", "rank 1 got 0 over unix", "rank 2 got 1 over unix"},
		strings.Split(strings.TrimSpace(out.String()), "\n"))
}

// A column of 800 KB goes in several pieces, to and from views and slices.
func TestViewsCrossTheTransport(t *testing.T) {
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		peer := 1 - world.Rank()
		for _, rows := range []int{5, 5000, 100_001} {
			matrix, want, slice := make([]int, 3*rows), make([]int, 3*rows), make([]int, rows)
			for i := range rows {
				own, theirs := 2*i+world.Rank(), 2*i+peer
				matrix[3*i] = own
				copy(want[3*i:], []int{own, theirs, own})
			}
			column := func(j int) mpi.View[int] { return mpi.Strided(matrix[j:], rows, 1, 3) }
			for _, views := range [][2]mpi.View[int]{{column(0), column(1)}, {column(0), mpi.ViewOf(slice)}, {mpi.ViewOf(slice), column(2)}} {
				_, err := mpi.SendrecvView(world, views[0], peer, 0, views[1], peer, 0)
				require.NoError(t, err)
			}
			require.True(t, slices.Equal(want, matrix), "%d rows", rows)
		}
	}, mpi.WithLayout(1, 2), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"))
}

func TestLargeMessagesAndCommunicators(t *testing.T) {
	mpitest.Run(t, 6, func(t testing.TB, world *mpi.Comm) {
		half, err := world.Split(world.Rank()%2, -world.Rank())
		require.NoError(t, err)
		sums := make([]int, 1<<17)
		sums[len(sums)-1] = world.Rank()
		require.NoError(t, mpi.Allreduce(half, sums, sums, mpi.Sum))
		require.Equal(t, 6+3*(world.Rank()%2), sums[len(sums)-1])
	}, mpi.WithLayout(1, 3), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"))
}

// The transport knows nothing of windows, and nobody polls it.
func TestWindowsCrossTheTransport(t *testing.T) {
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		w, err := mpi.AllocWin[int](world, 1<<20)
		require.NoError(t, err)
		peer := 1 - world.Rank()
		require.Nil(t, w.Shared(peer))
		for _, n := range []int{1, 5000, 1 << 20} {
			src, back := slices.Repeat([]int{n}, n), make([]int, n)
			require.NoError(t, w.Lock(peer))
			require.NoError(t, w.Put(src, peer, 0))
			require.NoError(t, w.Flush(peer))
			require.NoError(t, w.Accumulate(src, peer, 0, mpi.Sum))
			old, err := w.Swap(2*n, peer, n-1)
			require.NoError(t, err)
			require.Equal(t, 2*n, old)
			require.NoError(t, w.Unlock(peer))
			require.NoError(t, w.Get(back, peer, 0))
			require.True(t, slices.Equal(slices.Repeat([]int{2 * n}, n), back), "%d elements", n)
		}
		require.NoError(t, w.Free())
	}, mpi.WithLayout(1, 2), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"))
}

// A simulated job has a transport of its own, so this tests only the ring.
func TestInEveryOrder(t *testing.T) { exampletest.Explore(t, 3, ring) }
