package main

import "slices"

// A result is the outcome at one size. Its times are for one operation, in µs.
type result struct {
	Test       string  `json:"test"`
	Ranks      int     `json:"ranks"`
	Bytes      int     `json:"bytes"`
	Iterations int     `json:"iterations"`
	Avg        float64 `json:"avg_us"` // over the ranks, as are the next two
	Min        float64 `json:"min_us"`
	Max        float64 `json:"max_us"`
	*Rate
	*Overlap
	*Percentiles
	*Link
}

// A Rate is what a bandwidth test adds to a result.
type Rate struct {
	Megabytes float64 `json:"mb_per_s"` // of 10⁶ bytes
	Messages  float64 `json:"messages_per_s"`
}

func newRate(size int, micros float64) *Rate { return &Rate{float64(size) / micros, 1e6 / micros} }

// An Overlap is what an overlap test adds to a result, whose own times include the work.
type Overlap struct {
	Compute float64 `json:"compute_us"`
	Pure    float64 `json:"pure_us"`
	Percent float64 `json:"overlap_percent"`
}

// newOverlap gives the share of the pure time that the work has hidden.
func newOverlap(overall, compute, pure float64) *Overlap {
	return &Overlap{compute, pure, max(0, 100-100*(overall-compute)/pure)}
}

// Percentiles are what -z adds to a result: the times within which such a share of the iterations have ended.
type Percentiles struct {
	P50 float64 `json:"p50_us"`
	P90 float64 `json:"p90_us"`
	P99 float64 `json:"p99_us"`
}

// newPercentiles sorts the samples.
func newPercentiles(samples []float64) *Percentiles {
	slices.Sort(samples)
	return &Percentiles{percentile(samples, 50), percentile(samples, 90), percentile(samples, 99)}
}

// percentile returns the least of the sorted samples that is not exceeded by p percent of them.
func percentile(sorted []float64, p int) float64 { return sorted[(p*len(sorted)+99)/100-1] }

// A Link is what all_pairs adds to a result.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Slow string `json:"slow,omitempty"` // "link", or "host NAME"
}
