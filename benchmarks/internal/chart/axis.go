package chart

import (
	"math"
	"slices"
	"strconv"
)

// A Scale is the kind of quantity on an axis.
type Scale struct {
	base    float64 // the axis begins, ends and has its ticks at powers of it
	label   func(float64) string
	include []float64 // values that the axis always holds
}

// The scales. That of ratios reaches from half to double at the least, so that noise does not look like a difference.
var (
	Count        = Scale{base: 2, label: decimal}
	Ratio        = Scale{base: 2, label: fraction, include: []float64{0.5, 2}}
	Bytes        = Scale{base: 2, label: withUnits(1024, "B", "KiB", "MiB", "GiB")}
	Microseconds = Scale{base: 10, label: withUnits(1000, "µs", "ms", "s")}
)

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func fraction(v float64) string {
	if v < 1 {
		return "1/" + decimal(1/v)
	}
	return decimal(v)
}

// withUnits returns a label that uses the largest unit that fits. Each is step times the one before.
func withUnits(step float64, units ...string) func(float64) string {
	return func(v float64) string {
		unit := 0
		for ; v >= step && unit < len(units)-1; v /= step {
			unit++
		}
		return strconv.FormatFloat(v, 'g', 4, 64) + " " + units[unit]
	}
}

// Label returns v as it would be written at a tick.
func (s Scale) Label(v float64) string { return s.label(v) }

func (s Scale) log(v float64) float64 { return math.Log2(v) / math.Log2(s.base) }

// An axis maps the values from base^first to base^last to the pixels from 0 to length.
type axis struct {
	Scale
	first, last, length float64
}

// newAxis returns the shortest that holds the values.
func newAxis(s Scale, values []float64, length float64) axis {
	values = slices.Concat(values, s.include)
	if len(values) == 0 {
		return axis{s, 0, 1, length}
	}
	const rounding = 1e-9 // the logarithm of a power of ten is not exact
	first, last := math.Floor(s.log(slices.Min(values))+rounding), math.Ceil(s.log(slices.Max(values))-rounding)
	return axis{s, first, max(last, first+1), length}
}

// position is rounded to a tenth of a pixel, which keeps the file small.
func (a axis) position(v float64) float64 {
	return math.Abs(math.Round(10*a.length*(a.log(v)-a.first)/(a.last-a.first)) / 10) // Abs turns -0 into 0
}

type tick struct {
	At    float64
	Label string
}

// ticks marks as many powers as fit with gap pixels between them. It counts from the
// power 0, so that a ratio of 1 always has a tick.
func (a axis) ticks(gap float64) (ticks []tick) {
	step := math.Ceil(gap * (a.last - a.first) / a.length)
	for power := math.Ceil(a.first/step) * step; power <= a.last; power += step {
		v := math.Pow(a.base, power)
		ticks = append(ticks, tick{a.position(v), a.label(v)})
	}
	return ticks
}
