package main

import (
	"slices"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// A report is the rows for which we have a figure.
type report struct {
	names                []string // of the MPIs, ours first
	table, byHand, sweep []outcome
}

// An outcome is a row with the samples of each MPI, at the tuning that was fastest
// for it. A peer may have none.
type outcome struct {
	row
	samples [][]float64
	tunings map[int]string // by index in samples, where it is not the plain one
	ratio   estimate       // of our time over the fastest peer's; zero if there is none
}

func newReport(rows []row, systems []*system, measured samples) (r report) {
	for _, s := range systems {
		r.names = append(r.names, s.name)
	}
	r.names = slices.Compact(r.names)
	for _, row := range rows {
		switch o := newOutcome(row, r.names, systems, measured); {
		case len(o.samples[0]) == 0:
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

// newOutcome takes as fastest the tuning against which our median ratio is worst. Among
// tunings that are level, noise therefore counts against us and never for us. Each
// bound of the interval is also the worst of any tuning.
func newOutcome(row row, names []string, systems []*system, measured samples) outcome {
	cellOf := func(s *system) cell {
		return cell{row.job, row.size, row.metric, runner{s, s.takes(row.way), row.ranks}}
	}
	o := outcome{row: row, samples: make([][]float64, len(names)), tunings: map[int]string{}}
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
		if i := slices.Index(names, s.name); len(o.samples[i]) == 0 || merit > merits[i] {
			o.samples[i], o.tunings[i], merits[i] = values, s.tuning.name, merit
		}
	}
	return o
}

func (o outcome) ours() float64 { return stats.Median(o.samples[0]) }

func (o outcome) hasRatio() bool { return o.ratio.median > 0 }
