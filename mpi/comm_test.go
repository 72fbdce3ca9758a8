package mpi_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestSplitOrdersByKeyAndThenByRank(t *testing.T) {
	parallel(t)
	schemes := []func(rank int) (color, key int){
		func(int) (int, int) { return 0, 0 },
		func(rank int) (int, int) { return rank, 0 },
		func(rank int) (int, int) { return rank % 3, -rank },
		func(rank int) (int, int) { return rank % 2 * math.MaxInt, []int{math.MaxInt, 0, math.MinInt}[rank%3] },
		func(rank int) (int, int) { return either(rank%4 == 0, 5, mpi.Undefined), rank % 3 },
		func(int) (int, int) { return mpi.Undefined, 0 },
	}
	everywhere(t, awkwardSizes, func(t testing.TB, world *mpi.Comm) {
		for _, scheme := range schemes {
			color, key := scheme(world.Rank())
			part := split(t, world, color, key)
			if color == mpi.Undefined {
				require.Nil(t, part)
				require.NoError(t, part.Free())
				continue
			}
			var want []int
			keys := make([]int, world.Size())
			for rank := range world.Size() {
				var theirs int
				theirs, keys[rank] = scheme(rank)
				if theirs == color {
					want = append(want, rank)
				}
			}
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
			got, err := mpi.AllgatherValue(part, world.Rank())
			require.NoError(t, err)
			require.Equal(t, want, got)
			require.Equal(t, world.Rank(), want[part.Rank()])
			require.NoError(t, part.Free())
		}
	})
}

func TestDerivedCommunicatorsOutliveTheirParents(t *testing.T) {
	everywhere(t, []int{2, 13}, func(t testing.TB, world *mpi.Comm) {
		for c := dup(t, world); c.Size() > 1; {
			half := split(t, c, c.Rank()%2, -c.Rank())
			require.NoError(t, c.Free())
			c = dup(t, half)
			require.Equal(t, []int{half.Rank(), half.Size()}, []int{c.Rank(), c.Size()})
			require.NoError(t, half.Free())
			exercise(t, c)
		}
	})
}

func TestCommunicatorsKeepTheirMessagesApart(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		comms := []*mpi.Comm{world, dup(t, world), split(t, world, 0, 0), dup(t, world)}
		_, right := neighbours(world)
		for i, c := range comms {
			send(t, c, i, short, right, 0)
		}
		for i, c := range slices.Backward(comms) {
			expect(t, c, i, short, mpi.AnySource, mpi.AnyTag)
		}
	})
}

// Each round sends at once on a new communicator, which the receiver may not have
// yet, and leaves a message behind on it that no later one may see.
func TestEarlyMessagesArriveAndStaleOnesDoNot(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		for round := range 60 {
			var c *mpi.Comm
			if round%3 == 0 {
				c = split(t, world, 0, 0)
			} else {
				c = dup(t, world)
			}
			n := either(round%2 == 0, short, 2000)
			r := mpi.Isend(c, pattern(round, n), right, 0)
			send(t, c, -1, short, right, 0)
			expect(t, c, round, n, left, mpi.AnyTag)
			wait(t, r)
			require.NoError(t, c.Free())
		}
	})
}

func TestFreeIsLocalAndLetsStartedOperationsFinish(t *testing.T) {
	pair(t, func(t testing.TB, parent *mpi.Comm, meet func()) {
		c, buf := dup(t, parent), make([]int32, long)
		reqs := []mpi.Request{mpi.Isend(c, pattern(1, long), 1, 0), mpi.Irecv(c, buf, 1, 0)}
		require.NoError(t, c.Free())
		meet()
		exercise(t, dup(t, parent))
		require.NoError(t, mpi.WaitAll(reqs...))
		requirePattern(t, buf, 2)
	}, func(t testing.TB, parent *mpi.Comm, meet func()) {
		c := dup(t, parent)
		meet()
		exercise(t, dup(t, parent))
		expect(t, c, 1, long, 0, 0)
		send(t, c, 2, long, 0, 0)
	})
}

func TestDupsOfDifferentCommunicatorsRunAtOnce(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		parents := []*mpi.Comm{dup(t, world), dup(t, world), split(t, world, 0, -world.Rank()), split(t, world, world.Rank()%2, 0)}
		togetherOn(t, world, len(parents), func(i int) {
			for round := range 10 {
				c := dup(t, parents[i])
				left, right := neighbours(c)
				send(t, c, 100*i+round, short, right, 0)
				expect(t, c, 100*i+round, short, left, 0)
				require.NoError(t, c.Free())
			}
		})
	})
}

func TestFreedCommunicatorsHoldNoMemory(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const rounds = 400
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
		_, right := neighbours(world)
		unread := pattern(1, 256)
		churn := func() (heap int64) {
			for range rounds {
				c := dup(t, world)
				require.NoError(t, mpi.Send(c, unread, right, 0))
				require.NoError(t, errors.Join(split(t, c, world.Rank()%2, 0).Free(), c.Free()))
			}
			require.NoError(t, world.Barrier())
			if world.Rank() == 0 {
				heap = liveHeap()
			}
			require.NoError(t, world.Barrier())
			return heap
		}
		before := churn()
		require.Less(t, churn()-before, int64(rounds*world.Size()*100))
	}, withoutFIFOs)
}

func TestAHundredThousandDupsLeakNothing(t *testing.T) {
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) {
		requireDupsLeakNothing(t, world, either(underRace, 100_000, 10_000))
	})
}

func requireDupsLeakNothing(t testing.TB, world *mpi.Comm, rounds int) {
	churn := func(rounds int) (heap int64) {
		for round := range rounds {
			c, err := world.Dup()
			if err == nil && round%100 == 0 {
				r := c.Ibarrier()
				err = errors.Join(c.Free(), mpi.WaitAll(r))
			} else if err == nil {
				err = c.Free()
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		require.NoError(t, world.Barrier())
		if world.Rank() == 0 {
			heap = liveHeap()
		}
		require.NoError(t, world.Barrier())
		return heap
	}
	before := churn(1000)
	require.Less(t, churn(rounds)-before, int64(64<<10))
}

func TestASendToAFreedCommunicatorFailsWhileItsReceiverMakesAnother(t *testing.T) {
	bubble(t, func(t *testing.T) {
		alone(2).pass(t, func(t testing.TB, world *mpi.Comm) {
			if c := dup(t, world); c.Rank() == 0 {
				require.NoError(t, c.Free())
			} else {
				synctest.Wait()
				requireError(t, mpi.Ssend(c, []int{1}, 0, 0), mpi.ErrComm, "receiver has freed")
			}
			exercise(t, dup(t, world))
		})
	})
}
