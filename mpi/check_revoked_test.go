package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// loseMessages has rank 1 drop messages on a communicator that rank 0 then revokes, if it is to.
func loseMessages(t testing.TB, world *mpi.Comm, tag int, revoke bool) {
	c := dup(t, world)
	if world.Rank() == 0 {
		for range 5 {
			send(t, c, 0, short, 1, tag)
		}
		bsend(t, c, 0, long, 1, tag)
	}
	require.NoError(t, world.Barrier())
	if world.Rank() == 1 {
		require.NoError(t, c.Free())
	}
	require.NoError(t, world.Barrier())
	if world.Rank() == 0 && revoke {
		require.NoError(t, c.Revoke())
	}
	require.NoError(t, world.Barrier())
}

func TestCheckExcusesOnlyTheMessagesOfARevokedCommunicator(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		require.NoError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
			loseMessages(t, world, 7, true)
			return nil
		}))
		requireError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
			loseMessages(t, world, 7, true)
			loseMessages(t, world, 8, false)
			return nil
		}), mpi.ErrMismatch, "never received", "tag 8")
	}, checkOn)
}
