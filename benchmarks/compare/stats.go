package main

import (
	"math"
	"slices"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

func geometricMean(samples []float64) float64 {
	sum := 0.0
	for _, x := range samples {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(samples)))
}

// An estimate is the median of positive samples, with its 95 % confidence interval.
// Fewer than 6 samples bound nothing, and the interval is then from 0 to infinity.
type estimate struct{ median, low, high float64 }

func newEstimate(samples []float64) estimate {
	sorted, k := slices.Sorted(slices.Values(samples)), boundingRank(len(samples))
	if k == 0 {
		return estimate{stats.Median(sorted), 0, math.Inf(1)}
	}
	return estimate{stats.Median(sorted), sorted[k-1], sorted[len(sorted)-k]}
}

func (e estimate) bounded() bool { return !math.IsInf(e.high, 1) }

// boundingRank returns the largest k for which the k'th least and the k'th greatest of n
// samples enclose the true median with a probability of 95 % or more, or 0. The number
// of samples below that median is binomial with p = 1/2, whatever their distribution.
func boundingRank(n int) int {
	logTerm, tail := -float64(n)*math.Ln2, 0.0 // 2⁻ⁿ itself underflows for a large n
	for k := 0; ; k++ {
		tail += math.Exp(logTerm)
		if tail > 0.025 {
			return k
		}
		logTerm += math.Log(float64(n-k) / float64(k+1))
	}
}
