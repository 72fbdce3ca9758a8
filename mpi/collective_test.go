package mpi_test

import (
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/mpi"
)

var (
	awkwardSizes   = []int{1, 2, 3, 5, 8, 13, 64}
	algorithmSizes = []int{1, 2, 3, 4, 5, 7, 8, 13, 32}
)

// awkwardLengths are none, one, fewer than the ranks, a prime, and a large one
// as far as the ranks' total allows.
func awkwardLengths(name string, ranks int) []int {
	total := either(underRace, 150_001, 20_011)
	large := max(total/ranks, either(underRace, 4099, 1031))
	if checks[name].blocks {
		large = max(total/ranks/ranks, 67)
	}
	return []int{0, 1, ranks - 1, 37, large}
}

func TestNoRankLeavesABarrierEarly(t *testing.T) {
	parallel(t)
	for _, algorithm := range algorithmsOf(collectives.Barrier) {
		t.Run(algorithm, func(t *testing.T) {
			eachJob(t, algorithmSizes, func(t *testing.T, j job) {
				var entered atomic.Int64
				j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
					for round := range 6 {
						entered.Add(1)
						require.NoError(t, either(round%3 == 2, world.Barrier, func() error { return mpi.WaitAll(world.Ibarrier()) })())
						require.GreaterOrEqual(t, entered.Load(), int64((round+1)*j.ranks))
					}
				})
			}, mpi.WithParam("coll_barrier", algorithm))
		})
	}
}

func testAlgorithms(t *testing.T, sizes []int, lengths func(name string, ranks int) []int, opts ...mpi.Option) {
	eachSelection(t, func(t *testing.T, s selection) {
		parallel(t)
		eachJob(t, sizes, func(t *testing.T, j job) {
			j.pass(t, func(t testing.TB, world *mpi.Comm) {
				for _, name := range checked {
					if s.affects(name) {
						checkCollective(t, world, name, lengths(name, j.ranks))
					}
				}
			})
		}, slices.Concat(opts, s.options)...)
	})
}

func TestCollectivesGiveTheSerialAnswer(t *testing.T) {
	parallel(t)
	testAlgorithms(t, algorithmSizes, awkwardLengths)
}

func fewLengths(string, int) []int { return []int{0, 1, 1031} }

func TestCollectivesNeedNoEagerMessages(t *testing.T) {
	parallel(t)
	testAlgorithms(t, fewAndMany(), fewLengths, mpi.WithParam("eager_limit", "0"))
}

func TestCollectivesPassTheCheck(t *testing.T) {
	parallel(t)
	everywhere(t, []int{1, 2, 13}, func(t testing.TB, world *mpi.Comm) {
		checkAll(t, world, 0, 1, 1031)
		checkValueForms(t, dup(t, split(t, world, 0, -world.Rank())))
	}, mpi.WithParam("check", "on"))
}

// Parts of 8 KiB and more take other paths than the lengths above give many ranks.
func TestLongBlocks(t *testing.T) {
	parallel(t)
	everywhere(t, []int{6}, func(t testing.TB, world *mpi.Comm) { checkAll(t, world, 9001) })
}

// Under the race detector, a write to the root's buffer collides with the read here.
func TestBcastOnlyReadsTheRootsBuffer(t *testing.T) {
	parallel(t)
	for _, algorithm := range algorithmsOf(collectives.Bcast) {
		everywhere(t, []int{7}, func(t testing.TB, world *mpi.Comm) {
			buf := pattern(world.Rank(), 5000)
			r := mpi.Ibcast(world, buf, 3)
			if world.Rank() == 3 {
				requirePattern(t, buf, 3)
			}
			wait(t, r)
			requirePattern(t, buf, 3)
		}, mpi.WithParam("coll_bcast", algorithm))
	}
}

func TestElementsOfNoSize(t *testing.T) {
	eachSelection(t, func(t *testing.T, s selection) {
		placed(6, 2, 1, s.options...).pass(t, func(t testing.TB, c *mpi.Comm) {
			one, all := make([]struct{}, 2), make([]struct{}, 12)
			op, parts := mpi.NewCommutativeOp(func(a, _ struct{}) struct{} { return a }), mpi.Parts(all, []int{2, 2, 2, 2, 2, 2})
			require.NoError(t, errors.Join(mpi.Allreduce(c, one, one, op), mpi.ReduceScatter(c, all, one, op), mpi.Exscan(c, one, one, op),
				mpi.Bcast(c, one, 1), mpi.Scatter(c, all, one, 1), mpi.Alltoall(c, all, all), mpi.Allgatherv(c, one, parts)))
		})
	})
}

// Trees have a second level at 130 ranks, and a third at 4200.
func TestCollectivesOnDeepTrees(t *testing.T) {
	eachJob(t, []int{130, 4200}, func(t *testing.T, j job) {
		var want int32 = 1 << 16
		for rank := range j.ranks {
			want = affine(want, operand(rank, 0))
		}
		j.pass(t, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, world.Barrier())
			got, err := mpi.AllreduceValue(world, operand(world.Rank(), 0), mpi.NewOp(affine))
			require.NoError(t, err)
			require.Equal(t, want, got)
			got, err = mpi.BcastValue(world, int32(world.Rank()), 77)
			require.NoError(t, err)
			require.EqualValues(t, 77, got)
			all, err := mpi.AllgatherValue(world, uint8(world.Rank()))
			require.NoError(t, err)
			requireEach(t, all, func(i int) uint8 { return uint8(i) })
			if j.ranks < 1000 {
				checkAll(t, world, 1)
			}
		})
	})
}

func TestCollectivesLeavePointToPointAlone(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		buf := make([]int32, short)
		wildcard := mpi.Irecv(world, buf, mpi.AnySource, mpi.AnyTag)
		for _, name := range slices.Sorted(maps.Keys(collectiveCalls)) {
			require.NoError(t, collectiveCalls[name](world, short))
		}
		requirePending(t, wildcard)
		require.NoError(t, world.Barrier())
		send(t, world, world.Rank(), short, right, 0)
		wait(t, wildcard)
		requirePattern(t, buf, left)
	})
}
