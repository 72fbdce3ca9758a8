package main

import (
	"fmt"

	"github.com/mpigo/mpigo/benchmarks/internal/chart"
)

// The others differ from us in their dashes too, for print in grey.
var strokes = map[string]chart.Stroke{
	ourName:      {Colour: chart.Blue, Width: 2},
	baselineName: {Colour: chart.Vermilion, Width: 1.5, Dashes: "5 3"},
	openMPI.name: {Colour: chart.Vermilion, Width: 1.5, Dashes: "5 3"},
	mpich.name:   {Colour: chart.Black, Width: 1.5, Dashes: "0.5 3"},
}

// testFigure is the sweep of one test, with a column for each way: the times above, and the ratio below.
func (r report) testFigure(test []outcome) chart.Figure {
	var times, ratios []chart.Panel
	for _, curve := range byWay(test) {
		times, ratios = append(times, r.timePanel(curve)), append(ratios, r.ratioPanel(curve))
	}
	heading := fmt.Sprintf("%s on %d ranks, by message size", test[0].test, test[0].ranks)
	return chart.Figure{Heading: heading, Columns: len(times), Panels: append(times, ratios...)}
}

// wayFigure is one column of a testFigure. A page can arrange these to fit its width.
func (r report) wayFigure(curve []outcome) chart.Figure {
	return chart.Figure{Columns: 1, Panels: []chart.Panel{r.timePanel(curve), r.ratioPanel(curve)}}
}

func (r report) timePanel(curve []outcome) chart.Panel {
	p := chart.Panel{Title: fmt.Sprint(curve[0].way, ": time"), X: chart.Bytes, Y: chart.Microseconds}
	present := r.present(curve)
	for _, i := range append(present[1:], present[0]) { // ours last, and so on top
		c := chart.Curve{Name: r.names[i], Stroke: strokes[r.names[i]]}
		for _, o := range curve {
			if o.results[i].exists() {
				c.Points = append(c.Points, chart.Point{X: float64(o.size), Y: o.results[i].median()})
			}
		}
		p.Curves = append(p.Curves, c)
	}
	return p
}

func (r report) ratioPanel(curve []outcome) chart.Panel {
	c := chart.Curve{Stroke: chart.Stroke{Colour: chart.Blue, Width: 1.5}}
	for _, o := range curve {
		c.Points = append(c.Points, chart.Point{X: float64(o.size), Y: o.ratio.median, Low: o.ratio.low, High: o.ratio.high})
	}
	return chart.Panel{
		Title: "ratio to " + r.rival(), X: chart.Bytes, Y: chart.Ratio,
		Curves: []chart.Curve{c}, Threshold: &chart.Threshold{Y: 1, Label: ourName + " is slower"},
	}
}
