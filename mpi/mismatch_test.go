package mpi_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A disagreement is a collective that one rank, the odd one, makes differently.
type disagreement struct {
	call       func(c *mpi.Comm, odd bool) error
	words      []string
	needsCheck bool // without check it is unnoticed, or waits for ever
}

func sumOf[T mpi.Number](c *mpi.Comm, n int) error {
	return mpi.Allreduce(c, make([]T, n), make([]T, n), mpi.Sum)
}

var disagreements = map[string]disagreement{
	"length":      {call: func(c *mpi.Comm, odd bool) error { return sumOf[int](c, either(odd, 2, 3)) }, words: []string{" elements of int64"}},
	"long length": {call: func(c *mpi.Comm, odd bool) error { return sumOf[int](c, either(odd, 20_000, 20_001)) }},
	"empty":       {call: func(c *mpi.Comm, odd bool) error { return sumOf[int](c, either(odd, 2, 0)) }},
	"type": {call: func(c *mpi.Comm, odd bool) error {
		return either(odd, sumOf[int64], sumOf[float64])(c, 2)
	}},
	"block":  {call: func(c *mpi.Comm, odd bool) error { return collectiveCalls["Allgather"](c, either(odd, 2, 3)) }},
	"blocks": {call: func(c *mpi.Comm, odd bool) error { return collectiveCalls["Alltoall"](c, either(odd, 2, 3)) }},
	"parts": {call: func(c *mpi.Comm, odd bool) error {
		counts := make([]int, c.Size())
		counts[0], counts[1] = either(odd, 1, 2), either(odd, 2, 1)
		return mpi.Allgatherv(c, make([]int, counts[c.Rank()]), mpi.Parts(make([]int, 3), counts))
	}},
	"twin": {call: func(c *mpi.Comm, odd bool) error {
		return collectiveCalls[either(odd, "Allreduce", "Iallreduce")](c, 1)
	}, words: []string{"Allreduce", "Iallreduce"}, needsCheck: true},
	"grid": {call: func(c *mpi.Comm, odd bool) error {
		return errorOf(c.Cart([]int{c.Size()}, []bool{odd}))
	}, words: []string{"Cart", "different arguments"}},
	"level": {call: func(c *mpi.Comm, odd bool) error {
		return errorOf(c.SplitBy(either(odd, mpi.SameHost, mpi.SameProcess)))
	}, words: []string{"SplitBy"}},
	"value type": {call: func(c *mpi.Comm, odd bool) error {
		if odd {
			return errorOf(mpi.AllgatherValue(c, []string{"a"}))
		}
		return errorOf(mpi.AllgatherValue(c, "a"))
	}},
	"call": {call: func(c *mpi.Comm, odd bool) error {
		return collectiveCalls[either(odd, "Allreduce", "Barrier")](c, 1)
	}, words: []string{"Allreduce", "Barrier"}},
	"call with another pattern": {call: func(c *mpi.Comm, odd bool) error {
		return collectiveCalls[either(odd, "Bcast", "Split")](c, 1)
	}, words: []string{"Bcast", "Split"}, needsCheck: true},
	"length with another algorithm": {call: func(c *mpi.Comm, odd bool) error {
		return sumOf[int](c, either(odd, 1, 20_000))
	}, needsCheck: true},
	"root": {call: func(c *mpi.Comm, odd bool) error {
		return mpi.Bcast(c, []int{1}, either(odd, 0, 1))
	}, words: []string{"Bcast", "has 1 elements of int64 and root "}, needsCheck: true},
	"operator": {call: func(c *mpi.Comm, odd bool) error {
		return errorOf(mpi.AllreduceValue(c, 1, either[mpi.Op[int]](odd, mpi.Sum, mpi.Max)))
	}, words: []string{"AllreduceValue", "operator"}},
}

func TestEveryRankLearnsOfAMismatch(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	for name, d := range disagreements {
		for _, check := range either(d.needsCheck, []string{"on", "off"}, []string{"on"}) {
			t.Run(name+"/check="+check, func(t *testing.T) {
				everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
					for _, odd := range []int{0, world.Size() - 1} {
						c := dup(t, world)
						require.NoError(t, world.Barrier())
						requireError(t, d.call(c, c.Rank() == odd), mpi.ErrMismatch, d.words...)
					}
					exercise(t, world)
				}, mpi.WithParam("check", check))
			})
		}
	}
}

// A blocking Allreduce of these ranks sends no message that its twin could meet.
func TestTwinsThatNeverMeetEndTheJobWithAMismatch(t *testing.T) {
	bubble(t, func(t *testing.T) {
		err := mpi.Run(t.Context(), 5, func(world *mpi.Comm) error {
			return disagreements["twin"].call(world, world.Rank() == 0)
		}, mpi.WithParam("check", "off"), mpi.WithParam("coll_allreduce", "combining"))
		requireError(t, err, mpi.ErrMismatch, "rank 0 called Iallreduce where rank 1 called Allreduce")
	})
}

// Without check, two different collectives may wait for each other. The bubble's
// clock then ends them. Rank 0 needs the rank that differs, so it cannot succeed.
func TestMismatchNeverGivesWrongData(t *testing.T) {
	names := slices.Sorted(maps.Keys(collectiveCalls))
	for _, ranks := range fewAndMany() {
		bubble(t, func(t *testing.T) {
			alone(ranks).pass(t, func(t testing.TB, world *mpi.Comm) {
				for _, usual := range names {
					for _, unusual := range names {
						if _, hasLength := checks[usual]; usual == unusual && !hasLength {
							continue
						}
						c := dup(t, world)
						require.NoError(t, world.Barrier())
						ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
						odd := c.Rank() == ranks-1
						err := collectiveCalls[either(odd, usual, unusual)](c.WithContext(ctx), either(odd && usual == unusual, 2, 3))
						cancel()
						if c.Rank() == 0 {
							require.Error(t, err, "%s against %s", usual, unusual)
						}
					}
				}
			})
		})
	}
}

// A search lets some collectives go without their barrier, so a rank may leave one unaware, or wait in it for ever.
func TestEverySeedOfASearchFailsWithAMismatch(t *testing.T) {
	parallel(t)
	for name, d := range disagreements {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(120) {
				ranks, odd, goesOn := 2+int(seed%4), int(seed/4%2), seed/8%2 == 0
				_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: ranks, Seed: seed}, func(c *mpi.Comm) error {
					if err := d.call(c, c.Rank() == odd*(ranks-1)); err != nil || !goesOn {
						return err
					}
					return c.Barrier()
				}, mpi.WithParam("check", "on"))
				require.ErrorIs(t, err, mpi.ErrMismatch, "seed %d", seed)
				switch text := err.Error(); {
				case strings.Contains(text, "never received"):
					require.Contains(t, text, "called Bcast as collective 1 on the world")
				case name == "call" && strings.HasPrefix(text, "deadlock"):
					require.Regexp(t, `Barrier, collective 1 on the world, at \S+/calls_test.go:\d+`, text)
					require.Regexp(t, `Allreduce, collective 1 on the world, at \S+/calls_test.go:\d+`, text)
				default:
					require.Regexp(t, `_test.go:\d+`, text)
				}
			}
		})
	}
}
