package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
)

// A field holds the temperatures of the grid's unknown points, row by row.
type field struct {
	size   int
	points []float64
}

// at takes a row and a column from 1 to size.
func (f field) at(i, j int) float64 { return f.points[(i-1)*f.size+j-1] }

// checksum returns the start of the SHA-256 hash of the points' bits.
func (f field) checksum() string {
	bits := make([]byte, 0, 8*len(f.points))
	for _, t := range f.points {
		bits = binary.LittleEndian.AppendUint64(bits, math.Float64bits(t))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(bits))
}

// check returns the greatest distance from the analytic solution, and an error
// unless that is within the tolerance.
func (f field) check() (float64, error) {
	exact := analytic(f.size)
	var worst float64
	for i := 1; i <= f.size; i++ {
		for j := 1; j <= f.size; j++ {
			worst = max(worst, math.Abs(f.at(i, j)-exact(i, j)))
		}
	}
	allowed := tolerance(f.size)
	if worst > allowed || math.IsNaN(worst) {
		return worst, fmt.Errorf("wrong answer: %.2e from the analytic solution, where %.2e is allowed", worst, allowed)
	}
	return worst, nil
}

// stoppingShare is the error that stopping the iteration may add, as a share of
// the grid's own.
const stoppingShare = 0.1

// tolerance bounds the error of a correct solve.
func tolerance(size int) float64 { return (1 + stoppingShare) * gridError(size) }

// gridError bounds the distance between the exact solution of the five-point
// equations and the analytic one. It falls with the square of the spacing h.
//
// On the grid a mode keeps its form, but decays at a rate μ < κ given by
// sinh(μh/2) = sin(κh/2). At depth d the derivative of the decay factor with
// respect to its rate λ is at most d·exp(-λd) ≤ 1/(eλ) in size, so the two
// factors differ by at most (κ-μ)/(eμ).
func gridError(size int) float64 {
	h := spacing(size)
	var sum float64
	for _, m := range modes() {
		kappa := m.wavenumber()
		mu := 2 / h * math.Asinh(math.Sin(kappa*h/2))
		sum += math.Abs(m.amplitude) * (kappa - mu) / (math.E * mu)
	}
	return sum
}

// targetResidual is the stopping rule. By the discrete maximum principle, a field
// with no residual above r is within r/(2h²) of solving the five-point equations.
func targetResidual(size int) float64 {
	h := spacing(size)
	return 2 * h * h * stoppingShare * gridError(size)
}
