package mpi

import (
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/exact"
)

// ExactSum returns, on every rank, the sum of all ranks' local as if it were
// computed exactly and rounded once, to nearest. So it does not depend on how the
// numbers are ordered or dealt, or on the number of ranks. The slices may have any
// lengths. As in IEEE 754, a NaN or infinities of both signs give NaN, a sum
// beyond the range gives an infinity, and a sum of nothing but -0 is -0.
func ExactSum(c *Comm, local []float64) (float64, error) {
	sum := new(exact.Sum)
	sum.Add(local)
	if err := run(c, collectives.ExactSum, sum[:], sum[:], Sum[int64], 0); err != nil {
		return 0, err
	}
	return sum.Round(), nil
}
