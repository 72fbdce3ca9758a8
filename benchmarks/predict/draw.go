package main

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/template"
)

//go:embed figure.svg.tmpl
var figureText string

var figureTemplate = template.Must(template.New("").Parse(figureText))

// The measures of a figure, in pixels. The template has the others.
const (
	columns               = 3
	tileWidth, tileHeight = 300, 235
	plotWidth, plotHeight = 230, 165
	headHeight            = 30
	legendPitch           = 13
)

// The colours are Okabe and Ito's, which colour-blind readers can tell apart.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"}

// A tile is a panel as it is drawn.
type tile struct {
	Left, Top      int
	Title          string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct {
	At    int
	Label string
}

type line struct {
	Name, Colour string
	IsDefault    bool
	Points       [][2]int
	LegendTop    int
}

// draw writes the panels as SVG.
func draw(w io.Writer, panels []panel) error {
	var tiles []tile
	for _, p := range panels {
		if len(p.curves) > 0 {
			t := p.tile()
			t.Left, t.Top = len(tiles)%columns*tileWidth, headHeight+len(tiles)/columns*tileHeight
			tiles = append(tiles, t)
		}
	}
	return figureTemplate.Execute(w, map[string]any{
		"Width": columns * tileWidth, "Height": headHeight + (len(tiles)+columns-1)/columns*tileHeight,
		"PlotWidth": plotWidth, "PlotHeight": plotHeight, "Tiles": tiles,
	})
}

func (p *panel) tile() tile {
	var xs, times []float64
	for _, curve := range p.curves {
		for _, at := range curve {
			xs, times = append(xs, at.x), append(times, at.micros)
		}
	}
	x, y := newAxis(xs, 2, plotWidth), newAxis(times, 10, plotHeight)
	t := tile{Title: p.call, XTicks: x.ticks(4, rankLabel), YTicks: y.ticks(10, timeLabel)}
	if p.bySize() {
		t.Title, t.XTicks = fmt.Sprintf("%s, %d ranks", p.call, p.ranks[0]), x.ticks(32, sizeLabel)
	} else if p.bytes[0] > 0 {
		t.Title += " of " + sizeLabel(float64(p.bytes[0]))
	}
	t.Title += ", " + p.platform
	for i, choice := range p.choices {
		l := line{Name: choice, IsDefault: choice == auto, LegendTop: (i + 1) * legendPitch}
		l.Colour = colours[(i+len(colours)-1)%len(colours)]
		for _, at := range p.curves[choice] {
			l.Points = append(l.Points, [2]int{x.position(at.x), y.position(at.micros)})
		}
		t.Lines = append(t.Lines, l)
	}
	return t
}

// An axis is logarithmic.
type axis struct {
	least, most float64
	pixels      int
}

// newAxis returns the shortest that holds the values and ends at powers of base.
func newAxis(values []float64, base float64, pixels int) axis {
	a := axis{1, base, pixels}
	for a.least > slices.Min(values) {
		a.least /= base
	}
	for a.least*base <= slices.Min(values) {
		a.least *= base
	}
	for a.most = a.least * base; a.most < slices.Max(values); {
		a.most *= base
	}
	return a
}

func (a axis) position(v float64) int {
	return int(math.Round(float64(a.pixels) * math.Log(v/a.least) / math.Log(a.most/a.least)))
}

// ticks marks the start of the axis, and then each multiple by factor.
func (a axis) ticks(factor float64, label func(float64) string) (ticks []tick) {
	for v := a.least; v <= a.most; v *= factor {
		ticks = append(ticks, tick{a.position(v), label(v)})
	}
	return ticks
}

func rankLabel(ranks float64) string { return strconv.Itoa(int(ranks)) }

func timeLabel(micros float64) string { return withUnit(micros, 1000, "µs", "ms", "s") }

func sizeLabel(bytes float64) string { return withUnit(bytes, 1024, "B", "KiB", "MiB") }

// withUnit writes v in the largest unit that fits. Each is step times the one before.
func withUnit(v, step float64, units ...string) string {
	for ; v >= step && len(units) > 1; v /= step {
		units = units[1:]
	}
	return strconv.FormatFloat(v, 'g', 4, 64) + " " + units[0]
}
