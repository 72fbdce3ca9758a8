package chart

import (
	"encoding/xml"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

type shape struct {
	Points string `xml:"points,attr"`
	X      string `xml:"cx,attr"`
	Y      string `xml:"cy,attr"`
}

type image struct {
	Width   int      `xml:"width,attr"`
	Height  int      `xml:"height,attr"`
	Heading string   `xml:"text"`
	Texts   []string `xml:"g>text"`
	Lines   []shape  `xml:"g>g>polyline"`
	Bands   []shape  `xml:"g>g>polygon"`
	Dots    []shape  `xml:"g>g>circle"`
}

func draw(t *testing.T, f Figure) (drawn image) {
	t.Helper()
	svg, err := f.SVG()
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal([]byte(svg), &drawn))
	return drawn
}

func drawCurve(t *testing.T, points ...Point) image {
	t.Helper()
	return draw(t, Figure{Columns: 1, Panels: []Panel{{X: Bytes, Y: Microseconds, Curves: []Curve{{Points: points}}}}})
}

func TestPointsLieOnLogarithmicAxes(t *testing.T) {
	drawn := drawCurve(t, Point{X: 1, Y: 0.1}, Point{4, 10, 1, 100}, Point{16, 100, 10, 100})
	require.Equal(t, []shape{{Points: "0,-0 115,-110 230,-165"}}, drawn.Lines)
	require.Equal(t, []shape{{Points: "115,-165 230,-165 230,-110 115,-55"}}, drawn.Bands)
}

func TestValuesWithoutALogarithmAreLeftOut(t *testing.T) {
	drawn := drawCurve(t, Point{X: 0, Y: 1}, Point{X: 1, Y: 0}, Point{X: 2, Y: math.NaN()}, Point{8, 10, 0, math.Inf(1)})
	require.Equal(t, []shape{{X: "0", Y: "-0"}}, drawn.Dots, "a line through one point could not be seen")
	require.Empty(t, drawn.Bands)
	require.Empty(t, drawCurve(t).Dots)
}

func TestTextStaysText(t *testing.T) {
	const text = `<b>"&`
	p := Panel{Title: text, X: Count, Y: Ratio, Curves: []Curve{{Name: text}}, Threshold: &Threshold{1, text}}
	drawn := draw(t, Figure{Heading: text, Columns: 1, Panels: []Panel{p}})
	require.Equal(t, text, drawn.Heading)
	require.Equal(t, []string{text, text}, drawn.Texts)
}

func TestPanelsFillRows(t *testing.T) {
	p := Panel{X: Count, Y: Count}
	drawn := draw(t, Figure{Columns: 2, Panels: []Panel{p, p, p}})
	require.Equal(t, [2]int{2 * tileWidth, 2 * tileHeight}, [2]int{drawn.Width, drawn.Height})
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		scale  Scale
		values []float64
		want   []string
	}{
		{Bytes, []float64{1, 4 << 20}, []string{"1 B", "32 B", "1 KiB", "32 KiB", "1 MiB"}},
		{Count, []float64{64, 4000}, []string{"64", "256", "1024", "4096"}},
		{Microseconds, []float64{0.1, 1000}, []string{"0.1 µs", "1 µs", "10 µs", "100 µs", "1 ms"}},
		{Ratio, []float64{0.9}, []string{"1/2", "1", "2"}},
		{Ratio, []float64{0.01}, []string{"1/64", "1/16", "1/4", "1"}},
	} {
		var labels []string
		for _, tick := range newAxis(c.scale, c.values, plotWidth).ticks(xTickGap) {
			labels = append(labels, tick.Label)
		}
		require.Equal(t, c.want, labels)
	}
}
