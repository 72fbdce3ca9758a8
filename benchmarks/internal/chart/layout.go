package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The measures of a figure, in pixels. The template has the others.
const (
	tileWidth, tileHeight = 310, 225
	plotWidth, plotHeight = 230, 165
	xTickGap, yTickGap    = 45, 20
	headingHeight         = 30
	legendPitch           = 13
)

// A layout is a figure in pixels, as the template needs it.
type layout struct {
	Heading, Description  string
	Width, Height         int
	PlotWidth, PlotHeight int
	Tiles                 []tile
}

// A tile is a panel in pixels. Heights within the plot count from its lower edge.
type tile struct {
	Left, Top      int
	Title          string
	XTicks, YTicks []tick
	Threshold      *tick
	Lines          []line
}

// A line is a curve in pixels.
type line struct {
	Name         string
	Stroke       Stroke
	Points, Band path
	LegendTop    int
}

type pixel struct{ X, Y float64 }

type path []pixel

// String is the attribute points of SVG, whose y grows downwards.
func (p path) String() string {
	pairs := make([]string, len(p))
	for i, at := range p {
		pairs[i] = fmt.Sprintf("%g,-%g", at.X, at.Y)
	}
	return strings.Join(pairs, " ")
}

func (f Figure) layOut() layout {
	l := layout{Heading: f.Heading, Width: f.Columns * tileWidth, PlotWidth: plotWidth, PlotHeight: plotHeight}
	if f.Heading != "" {
		l.Height = headingHeight
	}
	var titles []string
	for row := range slices.Chunk(f.Panels, f.Columns) {
		for column, p := range row {
			l.Tiles, titles = append(l.Tiles, p.layOut(column*tileWidth, l.Height)), append(titles, p.Title)
		}
		l.Height += tileHeight
	}
	l.Description = cmp.Or(f.Heading, strings.Join(titles, "; "))
	return l
}

func (p Panel) layOut(left, top int) tile {
	x, y := p.axes()
	t := tile{Left: left, Top: top, Title: p.Title, XTicks: x.ticks(xTickGap), YTicks: y.ticks(yTickGap)}
	if p.Threshold != nil {
		t.Threshold = &tick{y.position(p.Threshold.Y), p.Threshold.Label}
	}
	for i, c := range p.Curves {
		l := c.layOut(x, y)
		l.LegendTop = (i + 1) * legendPitch
		t.Lines = append(t.Lines, l)
	}
	return t
}

func (p Panel) axes() (x, y axis) {
	var xs, ys []float64
	if p.Threshold != nil {
		ys = append(ys, p.Threshold.Y)
	}
	for _, c := range p.Curves {
		for _, at := range c.visible() {
			xs, ys = append(xs, at.X), append(ys, at.Y)
			if at.hasBand() {
				ys = append(ys, at.Low, at.High)
			}
		}
	}
	return newAxis(p.X, xs, plotWidth), newAxis(p.Y, ys, plotHeight)
}

func (c Curve) layOut(x, y axis) line {
	l := line{Name: c.Name, Stroke: c.Stroke}
	var upper, lower path
	for _, at := range c.visible() {
		across := x.position(at.X)
		l.Points = append(l.Points, pixel{across, y.position(at.Y)})
		if at.hasBand() {
			upper, lower = append(upper, pixel{across, y.position(at.High)}), append(lower, pixel{across, y.position(at.Low)})
		}
	}
	slices.Reverse(lower)
	l.Band = slices.Concat(upper, lower)
	return l
}

func (c Curve) visible() []Point {
	return slices.DeleteFunc(slices.Clone(c.Points), func(p Point) bool { return !hasLog(p.X) || !hasLog(p.Y) })
}

func (p Point) hasBand() bool { return hasLog(p.Low) && hasLog(p.High) }

func hasLog(v float64) bool { return v > 0 && !math.IsInf(v, 1) }
