package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestExchange(t *testing.T) {
	mpitest.Run(t, 3, func(t testing.TB, world *mpi.Comm) {
		rank := float64(world.Rank())
		ink := []float64{-1, rank, -1}
		require.NoError(t, exchange(world, ink))
		require.Equal(t, []float64{math.Mod(rank+2, 3), rank, math.Mod(rank+1, 3)}, ink)
	}, mpi.WithLayout(3, 1))
}

// The ink is a binomial distribution over twice as many half steps, whose middle is all but Gaussian.
func TestAnyRanksGiveTheKnownPeak(t *testing.T) {
	want := fmt.Sprintf("total 1.000000, peak %.6f\n", 1/math.Sqrt(math.Pi*steps))
	for _, ranks := range []int{1, 2, 7} {
		var out strings.Builder
		require.NoError(t, mpi.Run(t.Context(), ranks, simulate, mpi.WithStdout(&out)))
		require.Equal(t, want, out.String(), "%d ranks", ranks)
	}
}

func TestMoreRanksThanCells(t *testing.T) {
	require.ErrorContains(t, mpi.Run(t.Context(), cells+1, simulate), "1001 ranks are too many")
}

// Three steps stand for the thousands of simulate. In each, a rank takes over its left neighbour's ink.
func TestInEveryOrder(t *testing.T) {
	mpitest.Explore(t, 3, func(t testing.TB, world *mpi.Comm) {
		ink := []float64{-1, float64(world.Rank()), -1}
		for range world.Size() {
			require.NoError(t, exchange(world, ink))
			ink[1] = ink[0]
		}
		require.Equal(t, float64(world.Rank()), ink[1])
		require.NoError(t, report(world, ink[1:2]))
	})
}
