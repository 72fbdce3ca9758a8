package mpi_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// failInTurn fails the odd ranks, each once it knows that the one before has failed.
func failInTurn(t *testing.T, world *mpi.Comm) error {
	if world.Rank() > 1 {
		assert.ErrorIs(t, errorOf(world.Probe(world.Rank()-2, 0)), mpi.ErrProcFailed)
	}
	return errBoom
}

func TestMemoryOfRecoveryGrowsWithTheRanks(t *testing.T) {
	// The survivors get the world, and their communicator of four.
	for name, survive := range map[string]func(world, four *mpi.Comm){
		"Shrink": func(_, _ *mpi.Comm) {},
		"a receive meanwhile": func(world, _ *mpi.Comm) {
			assert.ErrorIs(t, errorOf(world.Probe(world.Size()-1, 0)), mpi.ErrProcFailed)
		},
		"Agree and AckFailed among four": func(world, four *mpi.Comm) {
			_, err := world.Agree(true)
			assert.NoError(t, err)
			assert.Equal(t, []int{1, 3}, four.AckFailed())
			assert.NoError(t, errorOf(four.Agree(true)))
		},
	} {
		bytes := func(t *testing.T, ranks int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			require.NoError(t, alone(ranks, withoutFIFOs, mpi.WithRecovery()).run(t.Context(), t, func(world *mpi.Comm) error {
				four, err := world.Split(world.Rank()/4, 0)
				assert.NoError(t, err)
				if world.Rank()%2 == 1 {
					return failInTurn(t, world)
				}
				survive(world, four)
				rest := shrink(t, world)
				assert.Equal(t, ranks/2, rest.Size())
				return rest.Barrier()
			}))
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		t.Run(name, func(t *testing.T) {
			require.Less(t, bytes(t, 3000), 15*bytes(t, 300))
		})
	}
}

// After the first failure, a rank is told only of those that it subscribes to.
func TestASecondFailureEndsEveryCallThatNeedsTheRank(t *testing.T) {
	parallel(t)
	const first, second = 1, 2
	for name, call := range map[string]func(*mpi.Comm) error{
		"Recv":      func(c *mpi.Comm) error { return errorOf(mpi.Recv(c, []int{0}, c.Size()-1, 0)) },
		"AnySource": func(c *mpi.Comm) error { return errorOf(mpi.Recv(c, []int{0}, mpi.AnySource, 0)) },
		"Ssend":     func(c *mpi.Comm) error { return mpi.Ssend(c, []int{0}, c.Size()-1, 0) },
		"Barrier":   (*mpi.Comm).Barrier,
	} {
		for when, after := range map[string]bool{"during": false, "before": true} {
			t.Run(when+" "+name, func(t *testing.T) {
				recovering(t, 3, func(t testing.TB, world *mpi.Comm) {
					rest, err := world.Split(world.Rank()%2, 0)
					require.NoError(t, err)
					perishIf(world.Rank() == first)
					agreed(t, world, true) // which posts no receive
					perishIf(world.Rank() == second)
					if after {
						agreed(t, rest, true)
					}
					require.ErrorIs(t, call(rest), mpi.ErrProcFailed)
					require.Equal(t, []int{first, second}, world.AckFailed())
				})
			})
		}
	}
}

// Ranks that outnumber the cores meet in a combining node, and so post no receive that would subscribe them.
func TestASecondFailureEndsACollectiveThatCombines(t *testing.T) {
	const first, second = 1, 2
	require.NoError(t, alone(crowd(), mpi.WithRecovery()).run(t.Context(), t, func(world *mpi.Comm) error {
		others, err := world.Group().Excl(first)
		assert.NoError(t, err)
		rest, err := world.Create(others)
		assert.NoError(t, err)
		perishIf(world.Rank() == first)
		agreed(t, world, true)
		for world.Rank() == second {
			report, err := world.Report(t.Context())
			assert.NoError(t, err)
			perishIf(strings.Contains(report, "Barrier"))
		}
		assert.ErrorIs(t, rest.Barrier(), mpi.ErrProcFailed)
		world.AckFailed()
		return nil
	}))
}
