package agree_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/runtime/internal/agree"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first simulation")
	runs      = flag.Uint64("runs", 3000, "how many simulations each test makes")
)

func TestSurvivorsGetOneVerdictWhoeverDies(t *testing.T) { simulate(t, true, 4) }

func TestMachinesThatCannotDieGetOneVerdict(t *testing.T) { simulate(t, false, 0) }

func simulate(t *testing.T, mortal bool, deaths int) {
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		s := newSimulation(seed, mortal)
		require.True(t, s.run(deaths), "-seed %d: the machines never come to rest", seed)
		require.NoError(t, s.judge(), "-seed %d", seed)
	}
}

func (s *simulation) judge() error {
	verdicts := make(map[agree.Key]*agree.Tally)
	for _, p := range s.processes {
		if p.dead {
			continue
		}
		if p.unanswered != 0 || s.finale != nil && !p.concluded {
			return fmt.Errorf("process %d is left with %d votes unanswered", p.Process, p.unanswered)
		}
		for _, verdict := range p.verdicts {
			if other := verdicts[verdict.Key]; other != nil && !reflect.DeepEqual(other, verdict) {
				return fmt.Errorf("survivors have got both %+v and %+v", other, verdict)
			}
			verdicts[verdict.Key] = verdict
		}
	}
	for _, motion := range s.agenda {
		if verdict := verdicts[motion.Key]; verdict != nil {
			if err := s.recount(motion, verdict); err != nil {
				return fmt.Errorf("%+v: %w", verdict, err)
			}
		}
	}
	return nil
}

// recount wants a verdict to be the sum of its voters' votes, and an excuse for
// each member that is not among them.
func (s *simulation) recount(motion *agree.Motion, verdict *agree.Tally) error {
	want := agree.Tally{Key: motion.Key, Failed: verdict.Failed}
	for seat, world := range membersOf(motion) {
		vote, dead := s.ranks[world].votes[motion.Key], s.host(world).dead
		switch failed := slices.Contains(verdict.Failed, world); {
		case failed && !dead:
			return fmt.Errorf("rank %d lives", world)
		case slices.Contains(verdict.Voters, int32(seat)) && vote != nil:
			if want.Voters == nil {
				want.Lowest, want.Proposal = vote.Lowest, vote.Proposal
			}
			want.Voters, want.Calls, want.Dissent = append(want.Voters, int32(seat)), want.Calls|vote.Calls, want.Dissent || vote.Dissent
		case !failed && (vote != nil || !s.ranks[world].ended):
			return fmt.Errorf("rank %d is left out", world)
		}
	}
	if !reflect.DeepEqual(&want, verdict) {
		return fmt.Errorf("its votes add up to %+v", want)
	}
	return nil
}
