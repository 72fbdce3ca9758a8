package mpi_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// createGroup makes the communicator of some ranks of parent, and checks it. Any other rank gets nil.
func createGroup(t testing.TB, parent *mpi.Comm, tag int, ranks ...int) *mpi.Comm {
	t.Helper()
	g := include(t, parent.Group(), ranks...)
	c, err := parent.CreateGroup(g, tag)
	require.NoError(t, err)
	if !slices.Contains(ranks, parent.Rank()) {
		require.Nil(t, c)
		return nil
	}
	require.True(t, c.Group().Equal(g))
	got, err := mpi.AllgatherValue(c, parent.Rank())
	require.NoError(t, err)
	require.Equal(t, ranks, got)
	return c
}

func TestCreateGroupNeedsOnlyItsMembers(t *testing.T) {
	parallel(t)
	lists := [][]int{{3, 0, 4}, {4, 3}, {2}, {0, 1, 2, 3, 4}, {1, 3}, {4, 0, 2}, {3, 0, 4}}
	test := func(t testing.TB, world *mpi.Comm) {
		for _, parent := range []*mpi.Comm{world, split(t, world, 0, -world.Rank())} {
			for _, list := range lists {
				if slices.Contains(list, parent.Rank()) {
					c := createGroup(t, parent, 0, list...)
					exercise(t, c)
					require.NoError(t, c.Free())
				}
			}
			createGroup(t, parent, math.MaxInt32, 1, 2)
			createGroup(t, parent, 0)
			exercise(t, parent)
		}
	}
	everywhere(t, []int{5}, test, checkOn)
	t.Run("rendezvous", func(t *testing.T) { everywhere(t, []int{5}, test, mpi.WithParam("eager_limit", "0")) })
}

func TestConcurrentCreateGroupsDoNotMix(t *testing.T) {
	leaveOut(t, usesPlainGo)
	lists := [][]int{{0, 1, 2, 3}, {0, 1, 2, 3}, {3, 2, 1, 0}, {1, 0}, {2, 0, 3}, {3, 1}}
	everywhere(t, []int{4}, func(t testing.TB, world *mpi.Comm) {
		var calls sync.WaitGroup
		for tag, list := range lists {
			g := include(t, world.Group(), list...)
			calls.Go(func() {
				for range 10 {
					c, err := world.CreateGroup(g, tag)
					if !assert.NoError(t, err) || c == nil {
						return
					}
					tags, err := mpi.AllgatherValue(c, tag)
					assert.NoError(t, err)
					assert.Equal(t, slices.Repeat([]int{tag}, len(list)), tags)
				}
			})
		}
		exercise(t, world)
		calls.Wait()
	})
}

func TestCreateGroupLeavesMessagesAlone(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const tag = 7
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		send(t, world, world.Rank(), short, right, tag)
		createGroup(t, world, tag, 0, 1, 2)
		expect(t, world, left, short, mpi.AnySource, mpi.AnyTag)

		buf := int32s(short)
		wildcard := mpi.Irecv(world, buf, mpi.AnySource, mpi.AnyTag)
		createGroup(t, world, tag, 2, 1, 0)
		send(t, world, world.Rank(), short, right, tag)
		wait(t, wildcard)
		requirePattern(t, buf, left)
	}, checkOn)
}

func TestCreateGroupRefusesBadArguments(t *testing.T) {
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) {
		all := world.Group()
		for _, tag := range []int{-1, mpi.AnyTag, math.MinInt} {
			requireError(t, errorOf(world.CreateGroup(all, tag)), mpi.ErrTag, "CreateGroup", "tag is")
		}
		requireError(t, errorOf(world.Self().CreateGroup(all, 0)), mpi.ErrArg, "CreateGroup", "not in the communicator")
		requireError(t, errorOf((*mpi.Comm)(nil).CreateGroup(all, 0)), mpi.ErrComm, "CreateGroup", "nil")
		freed := createGroup(t, world, 0, 1, 0)
		require.NoError(t, freed.Free())
		requireError(t, errorOf(freed.CreateGroup(all, 0)), mpi.ErrComm, "CreateGroup", "freed")
	})
}

func TestCreateGroupFindsDifferentGroups(t *testing.T) {
	for name, odd := range map[string][]int{"order": {2, 1, 0}, "members": {0, 2}} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
				g := include(t, world.Group(), either(world.Rank() == 2, []int{0, 1, 2}, odd)...)
				c, err := createGroup(t, world, 0, 0, 1, 2).CreateGroup(g, 4)
				require.Nil(t, c)
				requireError(t, err, mpi.ErrMismatch, "ranks 0 and 2 called CreateGroup with tag 4 and different groups")
				exercise(t, world)
			})
		})
	}
}

func TestCreateGroupHonoursItsContext(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		parent := dup(t, world)
		require.NoError(t, world.Barrier())
		switch world.Rank() {
		case 0:
			requireError(t, errorOf(parent.CreateGroup(world.Group(), 0)), mpi.ErrRevoked, "rank 1 left CreateGroup")
		case 1:
			ctx, cancel := context.WithCancel(context.Background())
			go cancel()
			require.ErrorIs(t, errorOf(parent.WithContext(ctx).CreateGroup(world.Group(), 0)), context.Canceled)
		}
		exercise(t, world)
	})
}

func TestCreateGroupAmongFailures(t *testing.T) {
	recovering(t, 5, func(t testing.TB, world *mpi.Comm) {
		perishIf(world.Rank() == 1)
		for _, list := range [][]int{{4, 1, 0, 2}, {3, 1, 2}} {
			if slices.Contains(list, world.Rank()) {
				requireError(t, errorOf(world.CreateGroup(include(t, world.Group(), list...), 0)), mpi.ErrProcFailed, "world rank 1")
			}
		}
		exercise(t, createGroup(t, world, 0, 4, 3, 2, 0))
		shrink(t, world)
	})
}

// All calls have one tag, so a message that a failed call left behind would spoil a later one.
func TestCreateGroupsWhileRanksFail(t *testing.T) {
	parallel(t)
	const size, rounds = 8, 30
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		failsIn := random.Perm(2 * rounds)[:size] // a round, before the rank's call
		failsIn[random.IntN(size)] = rounds
		lists := make([][]int, rounds)
		for round := range lists {
			lists[round] = random.Perm(size)[:1+random.IntN(4)]
		}
		everywhere(t, []int{size}, func(t testing.TB, world *mpi.Comm) {
			for round, list := range lists {
				perishIf(failsIn[world.Rank()] == round)
				if !slices.Contains(list, world.Rank()) {
					continue
				}
				if slices.ContainsFunc(list, func(rank int) bool { return failsIn[rank] <= round }) {
					require.ErrorIs(t, errorOf(world.CreateGroup(include(t, world.Group(), list...), 0)), mpi.ErrProcFailed)
				} else {
					createGroup(t, world, 0, list...)
				}
			}
			shrink(t, world)
		}, mpi.WithRecovery(), mpi.WithParam("eager_limit", either(seed%2 == 0, "0", "1024")))
	}
}

func TestSelfHoldsOnlyTheCaller(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		twin := dup(t, world)
		require.NoError(t, twin.Free())
		if world.Rank() == 0 {
			return
		}
		self := world.Self()
		require.Equal(t, []int{world.Rank()}, members(self.Group(), world.Group()))
		require.Zero(t, self.Rank())
		exercise(t, self)
		exercise(t, dup(t, self))

		send(t, world, 1, short, world.Rank(), 0)
		send(t, self, 2, short, 0, 0)
		expect(t, twin.Self(), 2, short, mpi.AnySource, 0)
		expect(t, world, 1, short, mpi.AnySource, 0)

		require.NoError(t, self.Free())
		requireError(t, self.Barrier(), mpi.ErrComm, "freed")
		exercise(t, self.Self())
	}, checkOn)
}

func TestSelfStaysRevokedUntilItIsFreed(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, world *mpi.Comm) {
		require.NoError(t, world.Revoke())
		exercise(t, world.Self())
		require.NoError(t, world.Self().Revoke())
		require.ErrorIs(t, world.Self().Barrier(), mpi.ErrRevoked)
		require.NoError(t, world.Self().Free())
		exercise(t, world.Self())
	})
}

func TestSelfIsOneCommunicatorForAllGoroutines(t *testing.T) {
	const senders = 8
	alone(2, mpi.WithRecovery()).pass(t, func(t testing.TB, world *mpi.Comm) {
		var calls sync.WaitGroup
		for tag := range senders {
			calls.Go(func() { assert.NoError(t, mpi.Send(world.Self(), pattern(tag, short), 0, tag)) })
		}
		for tag := range senders {
			expect(t, world.Self(), tag, short, 0, tag)
		}
		calls.Wait()
	})
}

func TestSelfWithoutAJob(t *testing.T) {
	require.Nil(t, (*mpi.Comm)(nil).Self())
	var kept *mpi.Comm
	alone(1).pass(t, func(_ testing.TB, world *mpi.Comm) { kept = world })
	require.Error(t, kept.Self().Barrier())
}
