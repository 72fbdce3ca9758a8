package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// text is the report as Markdown tables.
func (r report) text(verbose bool) string {
	var tables []string
	if len(r.table) > 0 {
		tables = append(tables, r.rowTable(r.table))
	}
	if len(r.byHand) > 0 {
		tables = append(tables, r.rowTable(r.byHand))
	}
	if len(r.sweep) > 0 {
		if verbose {
			tables = append(tables, r.rowTable(r.sweep))
		}
		tables = append(tables, summaryTable(r.sweep), waysTable(r.sweep))
	}
	return strings.Join(tables, "\n")
}

// rowTable has a column for each system that has a figure in it.
func (r report) rowTable(outcomes []outcome) string {
	names := []string{"work", "way", "ranks"}
	var systems []int
	for i, name := range r.names {
		if slices.ContainsFunc(outcomes, func(o outcome) bool { return len(o.samples[i]) > 0 }) {
			names, systems = append(names, name+", µs"), append(systems, i)
		}
	}
	text := header(append(names, "ratio", "95 % interval", "target")...)
	for _, o := range outcomes {
		text += o.line(systems...)
	}
	return text
}

func (o outcome) line(systems ...int) string {
	fields := []string{o.label, string(o.way), strconv.Itoa(o.ranks)}
	for _, i := range systems {
		fields = append(fields, strings.TrimSpace(spread(o.samples[i])+" "+o.tunings[i]))
	}
	if !o.hasRatio() {
		return line(append(fields, "", "", "")...)
	}
	return line(append(fields, ratioFigure(o.ratio.median), interval(o.ratio), verdict(o.ratio, o.target))...)
}

func interval(e estimate) string {
	if !e.bounded() {
		return ""
	}
	return ratioFigure(e.low) + "–" + ratioFigure(e.high)
}

// verdict goes by the median, and has a question mark if the interval allows the other answer.
func verdict(ratio estimate, target float64) string {
	if target == 0 {
		return ""
	}
	text := fmt.Sprint(target, ", met")
	if ratio.median > target {
		text = fmt.Sprint(target, ", missed")
	}
	if ratio.low <= target && target < ratio.high {
		text += "?"
	}
	return text
}

func spread(samples []float64) string {
	if len(samples) == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s–%s)", figure(stats.Median(samples)), figure(slices.Min(samples)), figure(slices.Max(samples)))
}

func summaryTable(sweep []outcome) string {
	text := header("test", "way", "best ratio", "median", "worst", fmt.Sprint("above ", sweepTarget), "our largest jump")
	for len(sweep) > 0 {
		end := 1
		for end < len(sweep) && sweep[end].test == sweep[0].test && sweep[end].way == sweep[0].way {
			end++
		}
		text += summary(sweep[:end])
		sweep = sweep[end:]
	}
	return text
}

// summary is the line for one test in one way, from its outcomes by rising size.
func summary(curve []outcome) string {
	type point struct {
		ratio float64
		size  int
	}
	var points []point
	above := 0
	for _, o := range curve {
		if o.hasRatio() {
			points = append(points, point{o.ratio.median, o.size})
			if o.ratio.median > sweepTarget {
				above++
			}
		}
	}
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.ratio, b.ratio) })
	at := func(i int) string {
		if len(points) == 0 {
			return ""
		}
		return ratioFigure(points[i].ratio) + " at " + sizeName(points[i].size)
	}
	return line(curve[0].test, string(curve[0].way), at(0), at(len(points)/2), at(len(points)-1),
		fmt.Sprintf("%d of %d", above, len(points)), largestJump(curve))
}

// waysTable sums up the sweep in a line for each way.
func waysTable(sweep []outcome) string {
	text := header("way", "geometric mean", "target", fmt.Sprint("above ", sweepTarget), "worst")
	for _, way := range ways {
		var ratios []float64
		var worst outcome
		above := 0
		for _, o := range sweep {
			if o.way != way || !o.hasRatio() {
				continue
			}
			ratios = append(ratios, o.ratio.median)
			if o.ratio.median > sweepTarget {
				above++
			}
			if o.ratio.median > worst.ratio.median {
				worst = o
			}
		}
		if len(ratios) == 0 {
			continue
		}
		mean, target, worstText := geometricMean(ratios), "", ratioFigure(worst.ratio.median)
		if worst.target > 0 { // a sweep has targets for all cells or for none
			target = verdict(estimate{mean, mean, mean}, meanTargets[way])
		}
		if worst.ratio.bounded() {
			worstText += " (" + interval(worst.ratio) + ")"
		}
		text += line(string(way), ratioFigure(mean), target, fmt.Sprintf("%d of %d", above, len(ratios)), worstText+" at "+worst.name())
	}
	return text
}

// largestJump finds the step between neighbouring sizes that looks most like a
// cliff. Time may grow as the size does, so only a rise beyond that counts. A
// fall counts in full: it shows a threshold that is set too high.
func largestJump(curve []outcome) (text string) {
	largest := 1.0
	for i := 1; i < len(curve); i++ {
		from, to := curve[i-1], curve[i]
		change, growth := to.ours()/from.ours(), float64(to.size)/float64(from.size)
		if excess := max(change/growth, 1/change); excess > largest {
			largest, text = excess, fmt.Sprintf("×%.2f from %s to %s", change, sizeName(from.size), sizeName(to.size))
		}
	}
	return text
}

func header(names ...string) string {
	return line(names...) + line(slices.Repeat([]string{"---"}, len(names))...)
}

func line(fields ...string) string { return "| " + strings.Join(fields, " | ") + " |\n" }

func figure(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}

// ratioFigure has two decimals, or more if it takes them to show two digits.
func ratioFigure(x float64) string {
	if x >= 0.1 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%#.2g", x)
}
