// Package chart draws curves on logarithmic axes, as SVG.
package chart

import (
	_ "embed"
	"html/template"
	"strings"
)

// A Figure is a grid of panels, which is filled row by row.
type Figure struct {
	Heading string // optional
	Columns int
	Panels  []Panel
}

// A Panel is curves on one pair of axes.
type Panel struct {
	Title     string
	X, Y      Scale
	Curves    []Curve    // later ones are drawn on top
	Threshold *Threshold // optional
}

// A Threshold shades the part of a panel that is above Y.
type Threshold struct {
	Y     float64
	Label string // says what it means to be above
}

// A Curve is a line through points, by rising X.
type Curve struct {
	Name   string // a curve without one is not in the legend
	Stroke Stroke
	Points []Point
}

// A Point is left out unless X and Y are positive and finite. If Low and High are too,
// they are the edges of a band around the curve.
type Point struct{ X, Y, Low, High float64 }

// A Stroke is how a curve is drawn.
type Stroke struct {
	Colour Colour
	Width  float64 // in pixels
	Dashes string  // as SVG's stroke-dasharray; empty for a solid line
}

// A Colour is in the notation of CSS.
type Colour string

// But for grey, these are Okabe and Ito's, which colour-blind readers can tell apart.
const (
	Blue      Colour = "#0072b2"
	Vermilion Colour = "#d55e00"
	Green     Colour = "#009e73"
	Purple    Colour = "#cc79a7"
	Orange    Colour = "#e69f00"
	SkyBlue   Colour = "#56b4e9"
	Black     Colour = "#000000"
	Grey      Colour = "#b4b4b4"
)

//go:embed figure.svg.tmpl
var figureText string

var figureTemplate = template.Must(template.New("figure").Parse(figureText))

// SVG returns an svg element with all text escaped, for a file of its own or for a page.
// It has a white background, so that it can be read on a dark page too.
func (f Figure) SVG() (template.HTML, error) {
	var svg strings.Builder
	err := figureTemplate.Execute(&svg, f.layOut())
	return template.HTML(svg.String()), err
}
