package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// The answers are the sign test's critical values at 5 %, two-sided, plus one.
func TestBoundingRank(t *testing.T) {
	for n, want := range map[int]int{1: 0, 5: 0, 6: 1, 8: 1, 9: 2, 12: 3, 15: 4, 17: 5, 20: 6, 30: 10, 100: 40, 1000: 469, 10_000: 4902} {
		require.Equal(t, want, boundingRank(n), n)
	}
}

func TestEstimate(t *testing.T) {
	require.Equal(t, estimate{8, 4, 12}, newEstimate([]float64{9, 1, 1000, 8, 2, 14, 7, 3, 13, 6, 4, 12, 5, 11, 10}))
	require.Equal(t, estimate{3.5, 1, 6}, newEstimate([]float64{6, 5, 4, 3, 2, 1}))
	require.Equal(t, estimate{3, 0, math.Inf(1)}, newEstimate([]float64{5, 4, 3, 2, 1}))
}

func TestGeometricMean(t *testing.T) {
	require.InDelta(t, 1, geometricMean([]float64{0.25, 4}), 1e-12)
	require.InDelta(t, 6, geometricMean([]float64{2, 4, 27}), 1e-12)
}
