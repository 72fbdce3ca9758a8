package mpi_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// twoAtOnce has two goroutines of rank 0 make a call. Rank 1 joins neither, so that they overlap.
func twoAtOnce(call func(*mpi.Comm) error) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		if c.Rank() == 1 {
			return errorOf(mpi.Recv(c, []int{0}, 0, 0))
		}
		other := c.Go(func() error { return call(c) })
		return errors.Join(call(c), mpi.WaitAll(other))
	}
}

func TestCheckFindsCollectivesOfNoDefinedOrder(t *testing.T) {
	for name, call := range map[string]func(*mpi.Comm) error{
		"ExactSum": func(c *mpi.Comm) error { return errorOf(mpi.ExactSum(c, nil)) },
		"Dup":      func(c *mpi.Comm) error { return errorOf(c.Dup()) },
		"Agree":    func(c *mpi.Comm) error { return errorOf(c.Agree(true)) },
	} {
		t.Run(name, func(t *testing.T) {
			text := "another goroutine of the rank was in " + name
			requireError(t, mpi.Run(t.Context(), 2, twoAtOnce(call), mpi.WithParam("check", "on")), mpi.ErrMismatch, text+" at ")
			_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 2}, twoAtOnce(call))
			requireError(t, err, mpi.ErrMismatch, text)
		})
	}
}

func TestCheckLetsCollectivesOfADefinedOrderOverlap(t *testing.T) {
	require.NoError(t, mpi.Run(t.Context(), 3, func(c *mpi.Comm) error {
		twin := dup(t, c)
		other, started := c.Go(twin.Barrier), c.Ibarrier()
		return errors.Join(c.Barrier(), mpi.WaitAll(other, started))
	}, mpi.WithParam("check", "on")))
}
