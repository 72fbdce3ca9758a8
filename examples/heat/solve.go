package main

import (
	"fmt"
	"math"

	"github.com/mpigo/mpigo/mpi"
)

// checkEvery is the number of iterations between tests for convergence, each of
// which costs a pass over the grid and makes all ranks wait for the slowest.
const checkEvery = 20

// solve runs red-black successive over-relaxation until no residual is above
// targetResidual, and returns the number of iterations. It is a collective.
//
// Nothing in it depends on how the rows are divided: a point's update reads only
// points of the other colour, and a maximum, unlike a sum, is not rounded.
func solve(s *slab, maxIter int, report func(iteration int, residual, target float64)) (int, error) {
	target := targetResidual(s.size)
	omega := 2 / (1 + math.Sin(math.Pi*spacing(s.size))) // the optimum for a square

	for iteration := 1; ; iteration++ {
		for colour := range 2 {
			s.relax(colour, omega)
			if err := s.exchange(); err != nil {
				return 0, err
			}
		}
		if iteration%checkEvery != 0 && iteration < maxIter {
			continue
		}
		residual, err := mpi.AllreduceValue(s.comm, s.residual(), mpi.Max)
		if err != nil {
			return 0, err
		}
		report(iteration, residual, target)
		if residual <= target {
			return iteration, nil
		}
		if iteration%saveEvery == 0 {
			if err := s.save(); err != nil {
				return 0, err
			}
		}
		if iteration >= maxIter {
			return 0, fmt.Errorf("not converged at -max-iter %d: the residual is %.2e, and must fall to %.2e",
				maxIter, residual, target)
		}
	}
}

// relax moves the points of one colour omega times the way to the mean of their
// neighbours. The chequerboard is the grid's, not the slab's.
func (s *slab) relax(colour int, omega float64) {
	for i := 1; i <= s.rows; i++ {
		up, row, down := s.row(i-1), s.row(i), s.row(i+1)
		up, down = up[:len(row)], down[:len(row)] // spares the loop their bounds checks
		for j := 1 + (s.offset+i+colour)%2; j < len(row)-1; j += 2 {
			row[j] += omega * imbalance(up, row, down, j)
		}
	}
}

// residual returns the slab's greatest imbalance. The halo must be up to date.
func (s *slab) residual() float64 {
	var worst float64
	for i := 1; i <= s.rows; i++ {
		up, row, down := s.row(i-1), s.row(i), s.row(i+1)
		for j := 1; j <= s.size; j++ {
			worst = max(worst, math.Abs(imbalance(up, row, down, j)))
		}
	}
	return worst
}

// imbalance returns how far row[j] is below the mean of its four neighbours.
func imbalance(up, row, down []float64, j int) float64 {
	return (up[j]+down[j]+row[j-1]+row[j+1])/4 - row[j]
}
