package mpi_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestAgreeIsTheAndOverAllRanks(t *testing.T) {
	everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, world *mpi.Comm) {
		for dissenter := range world.Size() + 1 {
			require.Equal(t, dissenter == world.Size(), agreed(t, world, world.Rank() != dissenter))
		}
	})
}

func TestAgreeAndShrinkSkipRanksThatHaveReturned(t *testing.T) {
	for name, option := range map[string]mpi.Option{"with recovery": mpi.WithRecovery(), "without": nil} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, []int{5}, func(t testing.TB, world *mpi.Comm) {
				if world.Rank()%2 == 0 {
					return
				}
				require.True(t, agreed(t, world, true))
				rest := shrink(t, world)
				require.Equal(t, []int{1, 3}, members(rest.Group(), world.Group()))
				require.Empty(t, world.Failed())
				exercise(t, rest)
			}, option)
		})
	}
}

func TestAgreeShrinkAndFreeWorkAfterRevoke(t *testing.T) {
	recovering(t, 4, func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		perishIf(world.Rank() == 0)
		if c.Rank() == 2 {
			awaitFailure(t, c, 0)
			require.NoError(t, c.Revoke())
		}
		requireError(t, errorOf(c.Probe(2, 0)), mpi.ErrRevoked, "by rank 2")
		require.NoError(t, c.Revoke())
		require.True(t, agreed(t, c, true))
		require.False(t, agreed(t, c, c.Rank() != 3))
		rest := shrink(t, c)
		require.NoError(t, c.Free())
		exercise(t, rest)
	})
}

func TestShrinkKeepsTheOrderDownToOneRank(t *testing.T) {
	parallel(t)
	recovering(t, 5, func(t testing.TB, world *mpi.Comm) {
		c := split(t, world, 0, -world.Rank())
		for _, step := range []struct {
			victim int
			rest   []int
		}{{-1, []int{4, 3, 2, 1, 0}}, {4, []int{3, 2, 1, 0}}, {0, []int{3, 2, 1}}, {2, []int{3, 1}}, {3, []int{1}}} {
			perishIf(world.Rank() == step.victim)
			rest := shrink(t, c)
			require.NoError(t, c.Free())
			c = rest
			require.Equal(t, step.rest, members(c.Group(), world.Group()))
			require.Equal(t, world.Rank(), step.rest[c.Rank()])
			require.Empty(t, c.Failed())
			exercise(t, dup(t, c))
		}
	})
}

func TestPollsOfSeveralCommunicatorsDoNotMix(t *testing.T) {
	recovering(t, 6, func(t testing.TB, world *mpi.Comm) {
		half := split(t, world, world.Rank()%2, 0)
		perishIf(world.Rank() == 1)
		for i := range 10 {
			require.Equal(t, i%2 != world.Rank()%2, agreed(t, half, i%2 != world.Rank()%2 || half.Rank() != 2))
			require.True(t, agreed(t, world, true))
		}
		require.Equal(t, 3-world.Rank()%2, shrink(t, half).Size())
	})
}

func TestAgreeAgainstShrinkIsAMismatch(t *testing.T) {
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 1 {
			require.ErrorIs(t, errorOf(world.Agree(true)), mpi.ErrMismatch)
		} else {
			require.ErrorIs(t, errorOf(world.Shrink()), mpi.ErrMismatch)
		}
		exercise(t, shrink(t, world))
	})
}

func TestCancelledAgreeStillCounts(t *testing.T) {
	recovering(t, 3, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 0 {
			ctx, cancel := context.WithCancel(context.Background())
			cancel()
			require.Equal(t, context.Canceled, errorOf(world.WithContext(ctx).Agree(false)))
		}
		require.NoError(t, world.Barrier())
		if world.Rank() != 0 {
			require.False(t, agreed(t, world.WithContext(t.Context()), true))
		}
		require.True(t, agreed(t, world, true))
	})
}

// The others would wait for ever on a communicator that one member has not got.
func TestCancelledShrinkRevokesItsResult(t *testing.T) {
	recovering(t, 3, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 0 {
			ctx, cancel := context.WithCancel(context.Background())
			cancel()
			require.Equal(t, context.Canceled, errorOf(world.WithContext(ctx).Shrink()))
		}
		require.NoError(t, world.Barrier())
		if world.Rank() != 0 {
			require.ErrorIs(t, shrink(t, world).Barrier(), mpi.ErrRevoked)
		}
		exercise(t, shrink(t, world))
	})
}

func TestAgreeDoesNotSkipARankThatHasEndedTheJob(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		for range 5 {
			require.ErrorIs(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
				if world.Rank() == 1 {
					return errBoom
				}
				assert.ErrorIs(t, errorOf(world.Agree(true)), mpi.ErrAborted)
				return nil
			}), errBoom)
		}
	})
}
