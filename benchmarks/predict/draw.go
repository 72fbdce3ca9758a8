package main

import (
	"fmt"
	"os"

	"github.com/mpigo/mpigo/benchmarks/internal/chart"
)

var colours = []chart.Colour{chart.Blue, chart.Vermilion, chart.Green, chart.Purple, chart.Orange, chart.SkyBlue}

// draw writes the panels to a file, as SVG.
func draw(file string, panels []panel) error {
	figure := chart.Figure{Heading: "Predicted by simulation, not measured. The wide grey line is the default choice.", Columns: 3}
	for _, p := range panels {
		if len(p.curves) > 0 {
			figure.Panels = append(figure.Panels, p.chart())
		}
	}
	svg, err := figure.SVG()
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(svg), 0o666)
}

func (p *panel) chart() chart.Panel {
	c := chart.Panel{Title: p.call, X: chart.Count, Y: chart.Microseconds}
	if p.bySize() {
		c.Title, c.X = fmt.Sprintf("%s, %d ranks", p.call, p.ranks[0]), chart.Bytes
	} else if p.bytes[0] > 0 {
		c.Title += " of " + chart.Bytes.Label(float64(p.bytes[0]))
	}
	c.Title += ", " + p.platform
	for i, choice := range p.choices {
		// The default comes first, so the second choice takes the first colour.
		stroke := chart.Stroke{Colour: colours[(i+len(colours)-1)%len(colours)], Width: 1.6}
		if choice == auto {
			stroke = chart.Stroke{Colour: chart.Grey, Width: 6}
		}
		c.Curves = append(c.Curves, chart.Curve{Name: choice, Stroke: stroke, Points: p.curves[choice]})
	}
	return c
}
