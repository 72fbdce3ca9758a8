package mpi_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/mpi"
)

// An exchangePlan holds the length of each part of one Exchange, by source and destination.
type exchangePlan []map[int]int

func exchangePlans(ranks int) *rapid.Generator[[]exchangePlan] {
	lengths := rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(0, 3000), rapid.SampledFrom([]int{0, 1, 2, waits}))
	plan := rapid.SliceOfN(rapid.MapOf(rapid.IntRange(0, ranks-1), lengths), ranks, ranks)
	return rapid.SliceOfN(rapid.Map(plan, func(p []map[int]int) exchangePlan { return p }), 1, 4)
}

// followPlans makes the calls with nothing between them, and then compares the results with the plans.
func followPlans(c *mpi.Comm, plans []exchangePlan) (err error) {
	part := func(call, source, dest int) []int32 {
		return pattern((call*c.Size()+source)*c.Size()+dest, plans[call][source][dest])
	}
	results := make([]map[int][]int32, len(plans))
	for call, plan := range plans {
		parts := make(map[int][]int32)
		for dest := range plan[c.Rank()] {
			parts[dest] = part(call, c.Rank(), dest)
		}
		if results[call], err = mpi.Exchange(c, parts); err != nil {
			return err
		}
		for _, sent := range parts {
			clear(sent) // no result may share its memory
		}
	}
	for call, got := range results {
		want := make(map[int][]int32)
		for source := range c.Size() {
			if sent := part(call, source, c.Rank()); len(sent) > 0 {
				want[source] = sent
			}
		}
		if !maps.EqualFunc(want, got, slices.Equal) {
			return fmt.Errorf("call %d should give %.200s, but gave %.200s", call, fmt.Sprint(want), fmt.Sprint(got))
		}
	}
	return nil
}

func exchange[T any](t testing.TB, c *mpi.Comm, parts map[int][]T) map[int][]T {
	t.Helper()
	received, err := mpi.Exchange(c, parts)
	require.NoError(t, err)
	require.NotNil(t, received)
	return received
}

func TestExchangeAgreesWithASerialModel(t *testing.T) {
	parallel(t)
	const examples = 10
	for name, opts := range map[string][]mpi.Option{
		"defaults": nil, "check": {checkOn}, "no eager sends": {mpi.WithParam("unexpected_limit", "0")},
	} {
		t.Run(name, func(t *testing.T) {
			eachJob(t, []int{1, 2, 5, 8}, func(t *testing.T, j job) {
				// One job takes all examples, as it costs far more than they do.
				var plans []exchangePlan
				for seed := range examples {
					plans = append(plans, exchangePlans(j.ranks).Example(seed)...)
				}
				j.pass(t, func(t testing.TB, c *mpi.Comm) { require.NoError(t, followPlans(c, plans)) })
			}, opts...)
		})
	}
}

func TestExchangeOnRandomLayouts(t *testing.T) {
	parallel(t)
	rapid.Check(t, func(rt *rapid.T) {
		ranks := rapid.IntRange(1, 9).Draw(rt, "ranks")
		l := rapid.SampledFrom(askedLayouts()).Filter(func(l layout) bool { return l.shape == nil || ranks > 1 }).Draw(rt, "layout")
		plans := exchangePlans(ranks).Draw(rt, "plans")
		require.NoError(rt, job{l, ranks, nil}.run(t.Context(), t, func(c *mpi.Comm) error { return followPlans(c, plans) }))
	})
}

// More ranks send to one than it posts receives at a time.
func TestExchangeWithOneRankAndAllOthers(t *testing.T) {
	const ranks = 150
	gather, scatter := make(exchangePlan, ranks), make(exchangePlan, ranks)
	scatter[7] = make(map[int]int)
	for rank := range ranks {
		n := either(rank%50 == 0, short, long)
		gather[rank], scatter[7][rank] = map[int]int{7: n}, n
	}
	everywhere(t, []int{ranks}, func(t testing.TB, c *mpi.Comm) {
		require.NoError(t, followPlans(c, []exchangePlan{gather, gather, scatter}))
	})
}

func TestExchangeNumbersRanksAsItsCommunicatorDoesAndLeavesOtherMessages(t *testing.T) {
	everywhere(t, []int{8}, func(t testing.TB, world *mpi.Comm) {
		c := split(t, world, world.Rank()%2, -world.Rank())
		left, right := neighbours(c)
		posted, barrier := mpi.Irecv(c, int32s(short), mpi.AnySource, mpi.AnyTag), c.Ibarrier()
		require.Equal(t, map[int][]int{left: {left}}, exchange(t, c, map[int][]int{right: {c.Rank()}}))
		requirePending(t, posted)
		require.NoError(t, c.Barrier())
		send(t, c, 0, short, right, 5)
		require.Equal(t, 5, wait(t, posted).Tag)
		wait(t, barrier)
	})
}

func TestExchangeDeliversNoEmptyPartAndNoneForProcNull(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, c *mpi.Comm) {
		_, right := neighbours(c)
		require.Empty(t, exchange[int](t, c, nil))
		require.Empty(t, exchange(t, c, map[int][]int{c.Rank(): nil, right: {}, mpi.ProcNull: {1}}))
	})
}

func TestExchangeOfStructsAndOfElementsWithoutSize(t *testing.T) {
	type particle struct {
		Kind     uint8
		Position [3]float64
	}
	everywhere(t, fewAndMany(), func(t testing.TB, c *mpi.Comm) {
		left, right := neighbours(c)
		of := func(rank int) []particle { return []particle{{1, [3]float64{2, 3, float64(rank)}}} }
		require.Equal(t, map[int][]particle{left: of(left)}, exchange(t, c, map[int][]particle{right: of(c.Rank())}))
		require.Equal(t, map[int][]struct{}{left: make([]struct{}, left+1)},
			exchange(t, c, map[int][]struct{}{right: make([]struct{}, c.Rank()+1)}))
	})
}

func TestExchangeRefusesBadArgumentsBeforeItStarts(t *testing.T) {
	everywhere(t, []int{3}, func(t testing.TB, c *mpi.Comm) {
		if c.Rank() == 1 {
			for key, spelling := range map[int]string{3: "is 3, not 0 to 2", -1: "is -1", math.MaxInt: "is 9", mpi.AnySource: "AnySource"} {
				requireError(t, errorOf(mpi.Exchange(c, map[int][]int{0: {1}, key: nil})), mpi.ErrRank, "Exchange", spelling)
			}
			requireError(t, errorOf(mpi.Exchange(c, map[int][]int{9: {1}, 4: {1}, 7: {1}})), mpi.ErrRank, "is 4")
			requireError(t, errorOf(mpi.Exchange(c, map[int][]string{0: {"a"}})), mpi.ErrType, "Exchange", "string")
			requireError(t, errorOf(mpi.Exchange[*int](c, nil)), mpi.ErrType, "*int")
		}
		require.Empty(t, exchange[int](t, c, nil))
	})
}

// The rank that differs neither sends nor receives a part.
func TestEveryRankLearnsOfAnExchangeWithAnotherType(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		for odd := range world.Size() {
			c := dup(t, world)
			require.NoError(t, world.Barrier())
			if c.Rank() == odd {
				requireError(t, errorOf(mpi.Exchange[float64](c, nil)), mpi.ErrMismatch, "Exchange with different types")
			} else {
				requireError(t, errorOf(mpi.Exchange[int64](c, nil)), mpi.ErrMismatch, "Exchange with different types")
			}
		}
	})
}

func TestAnExchangeAgainstAnotherCollectiveEndsTheJobWithAMismatch(t *testing.T) {
	for _, check := range []string{"on", "off"} {
		eachJob(t, fewAndMany(), func(t *testing.T, j job) {
			err := j.run(t.Context(), t, func(c *mpi.Comm) error {
				return collectiveCalls[either(c.Rank() == 1, "Exchange", "Barrier")](c, 1)
			})
			requireError(t, err, mpi.ErrMismatch, "Exchange", "Barrier")
		}, mpi.WithParam("check", check))
	}
}

func TestExchangeSucceedsIfARankFailsAfterIt(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		recovering(t, 5, func(t testing.TB, c *mpi.Comm) {
			left, right := neighbours(c)
			parts := map[int][]int32{right: pattern(c.Rank(), n)}
			require.Equal(t, map[int][]int32{left: pattern(left, n)}, exchange(t, c, parts))
			perishIf(c.Rank() == 2)
			requireError(t, errorOf(mpi.Exchange(c, parts)), mpi.ErrProcFailed, "Exchange", "world rank 2")
			c.AckFailed()
		})
	})
}

func TestCheckSeesThePartsOfAnExchange(t *testing.T) {
	err := alone(1, checkOn).run(t.Context(), t, func(c *mpi.Comm) error {
		buf := int32s(4)
		mpi.Irecv(c, buf, 0, 0)                                      // A
		return errorOf(mpi.Exchange(c, map[int][]int32{0: buf[3:]})) // B
	})
	require.ErrorIs(t, err, mpi.ErrBuffer)
	require.Contains(t, markSites(t, err.Error()), "Exchange at B uses memory that Irecv at A has yet to receive into")

	everywhere(t, []int{3}, func(t testing.TB, c *mpi.Comm) {
		shared := pattern(0, 4)
		require.Len(t, exchange(t, c, map[int][]int32{0: shared, 1: shared, 2: shared[1:]}), 3)
		require.NoError(t, mpi.Bcast(c, shared, 0), "the call holds the parts no longer")
	}, checkOn)
}

func TestStatsAndTraceSeeAnExchange(t *testing.T) {
	var out bytes.Buffer
	j, path := traced(t, alone(crowd(), mpi.WithParam("stats", "on"), mpi.WithStdout(&out)))
	j.pass(t, func(t testing.TB, c *mpi.Comm) {
		exchange(t, c, either(c.Rank() == 0, nil, map[int][]int32{1: int32s(10), 2: int32s(100)}))
	})
	require.Regexp(t, `(?m)^Exchange +\d+ (?s:.*)^self +440$`, out.String())
	require.Equal(t, []string{"Exchange"}, readTrace(t, path).calls("rank 1"))
}

// The heap is to show only the call: the collector must not empty the pools, and the
// bubble's clock keeps the deadlock watcher from looking.
func TestTheMemoryOfAnExchangeGrowsWithTheRanks(t *testing.T) {
	if underRace {
		t.Skip("pools drop values at random under the race detector")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	bubble(t, func(t *testing.T) {
		require.LessOrEqual(t, allocatedByExchange(t, 3000), 15*allocatedByExchange(t, 300))
	})
}

// allocatedByExchange returns the bytes that all ranks allocate in their second call with six neighbours.
func allocatedByExchange(t *testing.T, ranks int) uint64 {
	var before, after runtime.MemStats
	alone(ranks).pass(t, func(t testing.TB, c *mpi.Comm) {
		parts := make(map[int][]int32)
		for _, distance := range []int{1, 11, 47} {
			parts[(c.Rank()+distance)%ranks], parts[(c.Rank()+ranks-distance)%ranks] = int32s(1), int32s(1)
		}
		for _, stats := range []*runtime.MemStats{&before, &after} {
			require.Len(t, exchange(t, c, parts), 6)
			require.NoError(t, c.Barrier())
			if c.Rank() == 0 {
				runtime.ReadMemStats(stats)
			}
			require.NoError(t, c.Barrier())
		}
	})
	return after.TotalAlloc - before.TotalAlloc
}
