package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestABsendKeepsItsPlaceAfterItsSenderHasFailed(t *testing.T) {
	recovering(t, 2, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 1 {
			bsend(t, world, 1, long, 0, 0)
			bsend(t, world, 2, short, 0, 0)
			bsend(t, world, 3, long, 0, 0)
			bsend(t, world, 4, long, 0, 0) // which is never received, and must not hold up the job
			perishIf(true)
		}
		awaitFailure(t, world, 1)
		shrink(t, world)
		expect(t, world, 1, long, 1, 0)
		expect(t, world, 2, short, 1, 0)
		expect(t, world, 3, long, mpi.AnySource, 0)
	})
}

func TestALaterMessageIsNotTakenForASendThatAFailureHasCancelled(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	recovering(t, 2, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 1 {
			mpi.Issend(world, int32s(short), 0, 1) // which nothing of its tag follows
			mpi.Issend(world, int32s(short), 0, 0)
			mpi.Issend(world, int32s(long), 0, 0)
			bsend(t, world, 3, short, 0, 0)
			perishIf(true)
		}
		shrink(t, world)
		require.ErrorIs(t, errorOf(mpi.Recv(world, int32s(long), 1, 0)), mpi.ErrProcFailed)
		require.ErrorIs(t, errorOf(mpi.Recv(world, int32s(long), mpi.AnySource, 0)), mpi.ErrProcFailed)
		expect(t, world, 3, short, mpi.AnySource, mpi.AnyTag)
	})
}
