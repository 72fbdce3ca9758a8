package mpisim_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestTwoGoroutinesMayStartOnePersistent(t *testing.T) {
	for seed := range uint64(20) {
		_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 1, Seed: seed}, func(c *mpi.Comm) error {
			p := mpi.SendInit(c, []int{1}, mpi.ProcNull, 0)
			start := func() error {
				if _, err := p.Start().Wait(); !errors.Is(err, mpi.ErrRequest) {
					return err
				}
				return nil
			}
			return mpi.WaitAll(c.Go(start), c.Go(start))
		})
		require.NoError(t, err, "seed %d", seed)
	}
}
