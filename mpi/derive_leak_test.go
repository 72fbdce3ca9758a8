package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestADupThatRacesWithARevocationLeavesNothing(t *testing.T) {
	const cycles = 1000
	var heap [2]int64
	require.NoError(t, mpi.Run(t.Context(), 4, func(world *mpi.Comm) error {
		for round := range heap {
			for range cycles {
				parent := dup(t, world)
				require.NoError(t, world.Barrier())
				child, _ := parent.Dup()
				require.NoError(t, parent.Revoke())
				_ = child.Free() // it may be nil
				require.NoError(t, parent.Free())
			}
			require.NoError(t, world.Barrier())
			if world.Rank() == 0 {
				heap[round] = liveHeap()
			}
			require.NoError(t, world.Barrier())
		}
		return nil
	}, mpi.WithLayout(1, 2)))
	require.Less(t, (heap[1]-heap[0])/cycles, int64(100))
}
