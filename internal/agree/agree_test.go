package agree_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/agree"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first simulation")
	runs      = flag.Uint64("runs", 3000, "how many simulations each test makes")
)

func TestSurvivorsGetOneDecisionWhoeverDies(t *testing.T) { simulate(t, true, 4) }

func TestMachinesThatCannotDieGetOneDecision(t *testing.T) { simulate(t, false, 0) }

func simulate(t *testing.T, faultTolerant bool, deaths int) {
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		s := newSimulation(seed, faultTolerant)
		require.True(t, s.run(deaths), "-seed %d: the machines never terminate", seed)
		require.NoError(t, s.check(), "-seed %d", seed)
	}
}

func (s *simulation) check() error {
	decisions := make(map[agree.Key]*agree.Tally)
	for _, p := range s.processes {
		if p.dead {
			continue
		}
		if p.unanswered != 0 || s.final != nil && !p.votedFinal {
			return fmt.Errorf("process %d is left with %d votes unanswered", p.Process, p.unanswered)
		}
		for _, decision := range p.decisions {
			if other := decisions[decision.Key]; other != nil && !reflect.DeepEqual(other, decision) {
				return fmt.Errorf("survivors have got both %+v and %+v", other, decision)
			}
			decisions[decision.Key] = decision
		}
	}
	for _, instance := range s.instances {
		if decision := decisions[instance.Key]; decision != nil {
			if err := s.recount(instance, decision); err != nil {
				return fmt.Errorf("%+v: %w", decision, err)
			}
		}
	}
	return nil
}

// recount checks that a decision is the sum of its voters' votes, and that every other member has
// failed or has ended without voting.
func (s *simulation) recount(instance *agree.Instance, decision *agree.Tally) error {
	want := agree.Tally{Key: instance.Key, Failed: decision.Failed}
	for commRank, world := range membersOf(instance) {
		vote, dead := s.ranks[world].votes[instance.Key], s.host(world).dead
		switch failed := slices.Contains(decision.Failed, world); {
		case failed && !dead:
			return fmt.Errorf("rank %d lives", world)
		case slices.Contains(decision.Voters, int32(commRank)) && vote != nil:
			if want.Voters == nil {
				want.Lowest, want.Proposal = vote.Lowest, vote.Proposal
			}
			want.Voters, want.Calls, want.Dissent = append(want.Voters, int32(commRank)), want.Calls|vote.Calls, want.Dissent || vote.Dissent
		case !failed && (vote != nil || !s.ranks[world].ended):
			return fmt.Errorf("rank %d is left out", world)
		}
	}
	if !reflect.DeepEqual(&want, decision) {
		return fmt.Errorf("its votes add up to %+v", want)
	}
	return nil
}
