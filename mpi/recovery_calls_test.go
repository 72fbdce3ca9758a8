package mpi_test

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// everyCall returns calls in which rank 0 needs the last rank, in a fixed order.
func everyCall() (names []string, calls []func(c *mpi.Comm) error) {
	for _, name := range slices.Sorted(maps.Keys(blockers)) {
		names, calls = append(names, name), append(calls, func(c *mpi.Comm) error { return blockers[name](c, c.Size()-1) })
	}
	for _, name := range slices.Sorted(maps.Keys(collectiveCalls)) {
		names, calls = append(names, name), append(calls, func(c *mpi.Comm) error { return collectiveCalls[name](c, 2000) })
	}
	return names, calls
}

// requireEveryCallEnds has rank 0 make each call on a communicator of its own, both
// while the last rank runs stop and afterwards.
func requireEveryCallEnds(t testing.TB, world *mpi.Comm, class error, stop func(comms []*mpi.Comm)) {
	names, calls := everyCall()
	var comms []*mpi.Comm
	for range calls {
		comms = append(comms, dup(t, world))
	}
	var running sync.WaitGroup
	defer running.Wait()
	switch last := world.Size() - 1; world.Rank() {
	case 0:
		for i, call := range calls {
			running.Go(func() {
				assert.ErrorIs(t, call(comms[i]), class, names[i])
				assert.ErrorIs(t, call(comms[i]), class, names[i])
			})
		}
		send(t, world, 0, short, last, 0)
	case last:
		expect(t, world, 0, short, 0, 0)
		stop(comms)
	}
}

func TestFailureEndsEveryCallThatNeedsTheRank(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, []int{2, 3}, func(t testing.TB, world *mpi.Comm) {
		requireEveryCallEnds(t, world, mpi.ErrProcFailed, func([]*mpi.Comm) { perishIf(true) })
		exercise(t, shrink(t, world))
	}, mpi.WithRecovery())
}

func TestRevokeEndsEveryCall(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		requireEveryCallEnds(t, world, mpi.ErrRevoked, func(comms []*mpi.Comm) {
			for _, c := range comms {
				require.NoError(t, c.Revoke())
			}
		})
		exercise(t, world)
	})
}

func TestSurvivorsStillTalkPointToPoint(t *testing.T) {
	recovering(t, 3, func(t testing.TB, world *mpi.Comm) {
		perishIf(world.Rank() == 2)
		requireError(t, world.Barrier(), mpi.ErrProcFailed, "Barrier", "world rank 2")
		require.Equal(t, []int{2}, world.AckFailed())
		requireError(t, mpi.Send(world, []int{1}, 2, 0), mpi.ErrProcFailed, "Send", "world rank 2")
		require.ErrorIs(t, errorOfBoth(world.Iprobe(2, 0)), mpi.ErrProcFailed)
		require.NoError(t, mpi.Send(world, []int{1}, mpi.ProcNull, 0))
		for _, n := range []int{short, long} {
			buf, peer := pattern(world.Rank(), n), 1-world.Rank()
			require.NoError(t, errorOf(mpi.Sendrecv(world, buf, peer, 0, buf, peer, 0)))
			requirePattern(t, buf, peer)
		}
	})
}

func TestAnySourceFailsUntilFailuresAreAcknowledged(t *testing.T) {
	recovering(t, 4, func(t testing.TB, world *mpi.Comm) {
		twin := dup(t, world)
		if world.Rank() > 0 {
			expect(t, world, 0, short, 0, 0)
			perishIf(world.Rank() > 1)
			send(t, world, 1, long, 0, 1)
			return
		}
		buf := make([]int32, long)
		for _, victim := range []int{3, 2} {
			posted := mpi.Irecv(world, buf, mpi.AnySource, 1)
			requirePending(t, posted)
			send(t, world, 0, short, victim, 0)
			requireError(t, errorOf(posted.Wait()), mpi.ErrProcFailed, "acknowledged")
			require.ErrorIs(t, errorOf(mpi.Recv(world, buf, mpi.AnySource, 1)), mpi.ErrProcFailed)
			require.ErrorIs(t, errorOf(world.Probe(mpi.AnySource, 1)), mpi.ErrProcFailed)
			require.Equal(t, victim, world.AckFailed()[0])
		}
		require.ErrorIs(t, errorOf(twin.Probe(mpi.AnySource, 1)), mpi.ErrProcFailed, "each communicator needs its own")
		send(t, world, 0, short, 1, 0)
		require.Equal(t, 1, expect(t, world, 1, long, mpi.AnySource, 1).Source)
	})
}

func TestMessagesOutliveTheirSenderButUnfinishedSendsDoNot(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const messages = 200
	recovering(t, 3, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 2 {
			mpi.Isend(world, pattern(0, long), 1, 1)
			for i := range messages {
				send(t, world, i, 500, 1, 0)
			}
			perishIf(true)
		}
		// The verdict tells of the failure by another way than the messages take.
		require.True(t, agreed(t, world, true))
		if require.Equal(t, []int{2}, world.AckFailed()); world.Rank() == 0 {
			return
		}
		for i := range messages {
			expect(t, world, i, 500, either(i%2 == 0, 2, mpi.AnySource), 0)
		}
		require.ErrorIs(t, errorOf(world.Probe(2, mpi.AnyTag)), mpi.ErrProcFailed)
	})
}

// The root finishes two broadcasts and fails before any other rank has begun them.
func TestCollectivesThatTheFailedRankFinishedSucceed(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, []int{2, 5}, func(t testing.TB, world *mpi.Comm) {
		freed, root := dup(t, world), world.Rank() == 0
		if !root {
			awaitFailure(t, world, 0)
		}
		unfinished := world.Ibarrier()
		for seed, c := range []*mpi.Comm{world, freed} {
			buf := either(root, make([]int32, short), pattern(seed, short))
			require.NoError(t, mpi.Bcast(c, buf, 0))
			requirePattern(t, buf, seed)
			require.NoError(t, mpi.WaitAll(mpi.Ibcast(c, buf, 0)))
		}
		require.NoError(t, freed.Free())
		perishIf(root)
		require.ErrorIs(t, errorOf(unfinished.Wait()), mpi.ErrProcFailed)
		require.ErrorIs(t, mpi.Bcast(world, []int32{0}, 1), mpi.ErrProcFailed)
		world.AckFailed()
	}, mpi.WithRecovery(), mpi.WithParam("coll_bcast", "binomial"))
}

func TestCollectivesThatAFailedRankLeavesOpenDoNotRevoke(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		recovering(t, 4, func(t testing.TB, world *mpi.Comm) {
			var requests []mpi.Request
			var sums [][]int32
			for i := range 8 {
				sums = append(sums, make([]int32, min(n, 5000)))
				requests = append(requests, mpi.Iallreduce(world, pattern(0, len(sums[i])), sums[i], mpi.Sum))
			}
			perishIf(world.Rank() == 0)
			for i, r := range requests {
				if _, err := r.Wait(); err != nil {
					require.ErrorIs(t, err, mpi.ErrProcFailed)
				} else {
					requireEach(t, sums[i], func(i int) int32 { return 4 * element(0, i) })
				}
			}
			exercise(t, shrink(t, world))
			require.NoError(t, mpi.Send(world, []int{}, mpi.ProcNull, 0))
		})
	})
}

// A deferred Free comes before the failure is known.
func TestFreeOnTheWayToAFailureDoesNotRevoke(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, []int{2}, func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		if world.Rank() == 1 {
			require.NoError(t, c.Free())
			send(t, world, 0, short, 0, 0)
			expect(t, world, 0, short, 0, 0)
			perishIf(true)
		}
		expect(t, world, 0, short, 1, 0)
		require.NoError(t, mpi.Bcast(c, pattern(0, long), 0), "as for a short one")
		send(t, world, 0, short, 1, 0)
		require.ErrorIs(t, c.Barrier(), mpi.ErrProcFailed)
		c.AckFailed()
	}, mpi.WithRecovery(), mpi.WithParam("coll_bcast", "binomial"))
}

func TestErrProcFailedCanBeAcknowledgedAtOnce(t *testing.T) {
	everywhere(t, []int{6}, func(t testing.TB, world *mpi.Comm) {
		perishIf(world.Rank() == 5)
		require.ErrorIs(t, collectiveCalls["Alltoall"](world, 2000), mpi.ErrProcFailed)
		require.Equal(t, []int{5}, world.AckFailed())
	}, mpi.WithRecovery())
}
