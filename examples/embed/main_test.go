package main

import (
	"context"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestQuarterCircle(t *testing.T) {
	area, err := integrate(t.Context(), 1)
	require.NoError(t, err)
	require.InDelta(t, math.Pi/4, area, tolerance)
}

func TestInEveryOrder(t *testing.T) {
	mpitest.Explore(t, ranks, func(t testing.TB, world *mpi.Comm) {
		area, err := quadrature(world, 1)
		require.NoError(t, err)
		require.InDelta(t, math.Pi/4, area, tolerance)
	})
}

func TestFailureNamesTheRank(t *testing.T) {
	_, err := integrate(t.Context(), 0.9)
	var failure *mpi.RankError
	require.ErrorAs(t, err, &failure)
	require.Equal(t, ranks-1, failure.Rank)
	require.ErrorIs(t, err, errDomain)
}

func TestSweepOutlivesAFailedJob(t *testing.T) {
	var out strings.Builder
	require.NoError(t, sweep(t.Context(), &out, []float64{0.9, 2}))
	require.Equal(t, "r = 0.9: rank 3 failed, as expected: x = 0.9000005 is outside the circle\n"+
		"r = 2.0: area 1.91322295, as in the closed form\n", out.String())
}

func TestSweepRejectsAWrongAnswer(t *testing.T) {
	require.ErrorContains(t, sweep(t.Context(), io.Discard, []float64{math.NaN()}), "the area is NaN")
}

func TestSweepStopsAtTheDeadline(t *testing.T) {
	ctx, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	require.ErrorIs(t, sweep(ctx, io.Discard, []float64{2}), context.DeadlineExceeded)
}
