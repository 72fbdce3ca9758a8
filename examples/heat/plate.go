package main

import "math"

// The plate is the unit square. A grid of a given size has size×size unknown
// points, in rows and columns 1 to size; 0 and size+1 lie on the edges.
func spacing(size int) float64 { return 1 / float64(size+1) }

type edge int

const (
	top edge = iota
	bottom
	left
	right
)

// A mode is a sine wave of temperature along one edge, with the other edges at
// zero. At position s along that edge and depth d from it, the steady state is
//
//	amplitude · sin(κs) · sinh(κ(1-d)) / sinh(κ),  where κ = π·halfWaves.
//
// Laplace's equation is linear, so the plate's temperature is the sum of its
// modes'.
type mode struct {
	edge      edge
	halfWaves int // at most minSize
	amplitude float64
}

func modes() []mode {
	return []mode{
		{top, 1, -0.45}, {top, 3, -0.55},
		{bottom, 1, 0.70}, {bottom, 2, 0.20}, {bottom, 5, 0.25},
		{left, 2, 0.75}, {left, 1, -0.15},
		{right, 2, -0.45}, {right, 4, 0.55},
	}
}

func (m mode) wavenumber() float64 { return math.Pi * float64(m.halfWaves) }

// factors returns the mode's temperature at row i and column j as
// byRow[i]·byColumn[j].
func (m mode) factors(size int) (byRow, byColumn []float64) {
	k := m.wavenumber()
	wave, decay := make([]float64, size+2), make([]float64, size+2)
	for i := range wave {
		s := float64(i) * spacing(size)
		wave[i] = m.amplitude * math.Sin(k*s)
		if m.edge == top || m.edge == left {
			s = 1 - s
		}
		decay[i] = math.Sinh(k*s) / math.Sinh(k)
	}
	if m.edge == top || m.edge == bottom {
		return decay, wave
	}
	return wave, decay
}

// analytic returns the exact temperature by row and column.
func analytic(size int) func(i, j int) float64 {
	var byRow, byColumn [][]float64
	for _, m := range modes() {
		r, c := m.factors(size)
		byRow, byColumn = append(byRow, r), append(byColumn, c)
	}
	return func(i, j int) float64 {
		var sum float64
		for m := range byRow {
			sum += byRow[m][i] * byColumn[m][j]
		}
		return sum
	}
}
