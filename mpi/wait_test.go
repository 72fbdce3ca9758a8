package mpi_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestWaitAllAsleepOnOneRequestTwice(t *testing.T) {
	bubble(t, func(t *testing.T) {
		err := mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
			if world.Rank() == 1 {
				synctest.Wait()
				return mpi.Send(world, []int{1}, 0, 0)
			}
			r := mpi.Irecv(world, make([]int, 1), 1, 0)
			return mpi.WaitAll(r, r)
		})
		require.ErrorIs(t, err, mpi.ErrRequest)
	})
}
