package main

import (
	"cmp"
	"slices"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// A report is the rows for which we have a figure.
type report struct {
	names                []string // of the MPIs, ours first
	table, byHand, sweep []outcome
}

// An outcome is a row with the result of each MPI.
type outcome struct {
	row
	results []result // in the order of the report's names
	ratio   estimate // of our time over the fastest peer's; zero if there is none
}

// A result is the samples of an MPI, at the tuning that was fastest for it. It is zero if there are none.
type result struct {
	runner
	samples []float64
}

func (r result) exists() bool { return len(r.samples) > 0 }

func (r result) median() float64 { return stats.Median(r.samples) }

func newReport(rows []row, systems []*system, measured samples) (r report) {
	for _, s := range systems {
		r.names = append(r.names, s.name)
	}
	r.names = slices.Compact(r.names)
	for _, row := range rows {
		switch o := newOutcome(row, r.names, systems, measured); {
		case !o.results[0].exists():
		case row.sweep:
			r.sweep = append(r.sweep, o)
		case row.byHand:
			r.byHand = append(r.byHand, o)
		default:
			r.table = append(r.table, o)
		}
	}
	return r
}

func (r report) outcomes() []outcome { return slices.Concat(r.table, r.byHand, r.sweep) }

// present returns the indexes in names of the MPIs that have a result in any of the outcomes.
func (r report) present(outcomes []outcome) (indexes []int) {
	for i := range r.names {
		if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.results[i].exists() }) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// newOutcome takes as fastest the tuning against which our median ratio is worst. Among
// tunings that are level, noise therefore counts against us and never for us. Each
// bound of the interval is also the worst of any tuning.
func newOutcome(row row, names []string, systems []*system, measured samples) outcome {
	cellOf := func(s *system) cell {
		return cell{row.job, row.size, row.metric, runner{s, s.takes(row.way), row.ranks}}
	}
	o := outcome{row: row, results: make([]result, len(names))}
	merits := make([]float64, len(names))
	for _, s := range systems {
		values := measured.values[cellOf(s)]
		if len(values) == 0 {
			continue
		}
		merit := 0.0
		if ratios := measured.ratios[pairing{cellOf(systems[0]), s}]; len(ratios) > 0 {
			e := newEstimate(ratios)
			merit, o.ratio = e.median, estimate{max(o.ratio.median, e.median), max(o.ratio.low, e.low), max(o.ratio.high, e.high)}
		} else if row.metric == overlap {
			merit = stats.Median(values)
		}
		if i := slices.Index(names, s.name); !o.results[i].exists() || merit > merits[i] {
			o.results[i], merits[i] = result{cellOf(s).runner, values}, merit
		}
	}
	return o
}

func (o outcome) ours() float64 { return o.results[0].median() }

func (o outcome) hasRatio() bool { return o.ratio.median > 0 }

// ranked returns the outcomes that have a ratio, from the best to the worst.
func ranked(outcomes []outcome) []outcome {
	rated := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !o.hasRatio() })
	slices.SortStableFunc(rated, func(a, b outcome) int { return cmp.Compare(a.ratio.median, b.ratio.median) })
	return rated
}

func anyBounded(rated []outcome) bool {
	return slices.ContainsFunc(rated, func(o outcome) bool { return o.ratio.bounded() })
}

func ratiosOf(outcomes []outcome) (ratios []float64) {
	for _, o := range outcomes {
		ratios = append(ratios, o.ratio.median)
	}
	return ratios
}

func byWay(outcomes []outcome) [][]outcome {
	return groupBy(outcomes, func(o outcome) way { return o.way })
}

func byTest(outcomes []outcome) [][]outcome {
	return groupBy(outcomes, func(o outcome) string { return o.test })
}

// groupBy returns a group for each key, in the order in which the keys first occur.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	indexes := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := indexes[k]; !ok {
			indexes[k], groups = len(groups), append(groups, nil)
		}
		groups[indexes[k]] = append(groups[indexes[k]], item)
	}
	return groups
}
