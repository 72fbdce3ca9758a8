package agree_test

import (
	"math/rand/v2"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/runtime/internal/agree"
)

// A simulation is a job of machines, in which a seed chooses what happens next.
type simulation struct {
	*rand.Rand
	owners    []int32
	agenda    []*agree.Motion // every rank takes its polls in this order
	finale    *agree.Motion
	ranks     []*rank
	processes []*process
	deaths    []int // in their order
	// With lingering, a process runs on for a while after it counts as dead, as it does
	// until a signal reaches it. Deaths are then learnt in their order.
	lingering bool
}

type rank struct {
	next           int // in the agenda
	waiting, ended bool
	votes          map[agree.Key]*agree.Tally
}

type process struct {
	*agree.Machine
	live          []int // as far as it knows
	dead, stopped bool
	concluded     bool           // it has voted in the finale
	queues        [][]agree.Note // to each process
	unanswered    int            // votes
	verdicts      []*agree.Tally
}

func newSimulation(seed uint64, mortal bool) *simulation {
	s := &simulation{Rand: rand.New(rand.NewPCG(seed, 0))}
	s.lingering = s.IntN(2) == 0
	processes := 1 + s.IntN(5)
	for i := range processes + s.IntN(5) {
		owner := i
		if i >= processes {
			owner = s.IntN(processes)
		}
		s.owners = append(s.owners, int32(owner))
		s.ranks = append(s.ranks, &rank{votes: make(map[agree.Key]*agree.Tally)})
	}
	comms := []agree.Motion{{Size: len(s.ranks)}, {Key: agree.Key{Comm: 2}, Size: 1 + s.IntN(len(s.ranks))}}
	for _, member := range s.Perm(len(s.ranks))[:comms[1].Size] {
		comms[1].Members = append(comms[1].Members, int32(member))
	}
	for range 1 + s.IntN(4) {
		comm := &comms[s.IntN(len(comms))]
		comm.Sequence++
		motion := *comm
		s.agenda = append(s.agenda, &motion)
	}
	if mortal {
		s.finale = &agree.Motion{Key: agree.Key{Comm: pml.World.Collective()}, Size: len(s.ranks)}
	}
	for i := range processes {
		s.processes = append(s.processes, s.newProcess(i, processes, mortal))
	}
	return s
}

func (s *simulation) newProcess(index, processes int, mortal bool) *process {
	p := &process{queues: make([][]agree.Note, processes)}
	for i := range processes {
		p.live = append(p.live, i)
	}
	p.Machine = agree.New(agree.World{
		Process: index, Owners: s.owners, Mortal: mortal,
		Live: func() []int { return slices.Clone(p.live) },
		Send: func(n agree.Note, to ...int) {
			for _, i := range to {
				p.queues[i] = append(p.queues[i], n)
			}
		},
		Knowledge: func(t *agree.Tally) {
			for r, owner := range s.owners {
				if !slices.Contains(p.live, int(owner)) {
					t.Failed = append(t.Failed, r)
				}
			}
		},
	})
	return p
}

// run makes steps until none is left, and reports false if that never happens.
func (s *simulation) run(deaths int) bool {
	rarity := 2 << s.IntN(6)
	for range 10_000 {
		steps := s.possible()
		switch {
		case len(steps) == 0:
			return true
		case len(s.deaths) < min(deaths, len(s.processes)-1) && s.IntN(rarity) == 0:
			s.kill()
		case s.IntN(100) == 0:
			s.end(s.IntN(len(s.ranks)))
		default:
			steps[s.IntN(len(steps))]()
		}
	}
	return false
}

func (s *simulation) possible() (steps []func()) {
	for i, r := range s.ranks {
		if !r.ended && !r.waiting && !s.host(i).stopped {
			steps = append(steps, func() { s.proceed(i) })
		}
	}
	for i, p := range s.processes {
		if p.stopped {
			continue
		}
		if p.dead && s.IntN(8) == 0 {
			steps = append(steps, func() { s.stop(p) })
		}
		if s.finale != nil && !p.concluded && s.allEnded(i) {
			steps = append(steps, func() {
				p.concluded = true
				p.vote(s.finale, new(agree.Tally), func() {})
			})
		}
		for _, dead := range s.unlearnt(i) {
			steps = append(steps, func() {
				p.live = slices.DeleteFunc(p.live, func(other int) bool { return other == dead })
				p.Bereave()
			})
		}
		for from, sender := range s.processes {
			if queue := &sender.queues[i]; len(*queue) > 0 && slices.Contains(p.live, from) {
				steps = append(steps, func() {
					note := (*queue)[0]
					*queue = (*queue)[1:]
					p.Read(from, note)
				})
			}
		}
	}
	return steps
}

func (s *simulation) host(rank int) *process { return s.processes[s.owners[rank]] }

func (s *simulation) allEnded(process int) bool {
	for i, r := range s.ranks {
		if int(s.owners[i]) == process && !r.ended {
			return false
		}
	}
	return true
}

// unlearnt returns the deaths that a process may hear of next.
func (s *simulation) unlearnt(process int) (deaths []int) {
	for _, dead := range s.deaths {
		if dead == process || s.lingering && deaths != nil {
			break
		}
		if slices.Contains(s.processes[process].live, dead) {
			deaths = append(deaths, dead)
		}
	}
	return deaths
}

// proceed has a rank take up the next item of the agenda.
func (s *simulation) proceed(world int) {
	r := s.ranks[world]
	if r.next == len(s.agenda) {
		s.end(world)
		return
	}
	motion := s.agenda[r.next]
	r.next++
	if seat := int32(slices.Index(membersOf(motion), world)); seat >= 0 {
		vote := &agree.Tally{
			Calls: 1 << s.IntN(8), Dissent: s.IntN(6) == 0, Voters: []int32{seat}, Lowest: seat, Proposal: pml.Context(s.Uint64()),
		}
		r.votes[motion.Key], r.waiting = vote, true
		s.host(world).vote(motion, vote, func() { r.waiting = false })
	}
}

func (p *process) vote(motion *agree.Motion, vote *agree.Tally, then func()) {
	p.unanswered++
	p.Vote(motion, vote, func(verdict *agree.Tally) {
		p.unanswered, p.verdicts = p.unanswered-1, append(p.verdicts, verdict)
		then()
	})
}

func (s *simulation) end(world int) {
	if r, p := s.ranks[world], s.host(world); !r.ended && !p.stopped {
		r.ended = true
		p.End(world)
	}
}

// kill takes the arbiter at least every other time.
func (s *simulation) kill() {
	live := slices.DeleteFunc(slices.Clone(s.processes), func(p *process) bool { return p.dead })
	p := live[s.IntN(2)*s.IntN(len(live))]
	p.dead, s.deaths = true, append(s.deaths, p.Process)
	if !s.lingering {
		s.stop(p)
	}
}

// stop loses any number of the last notes to each process.
func (s *simulation) stop(p *process) {
	p.stopped = true
	for to, queue := range p.queues {
		p.queues[to] = queue[:s.IntN(len(queue)+1)]
	}
}

func membersOf(m *agree.Motion) []int {
	members := make([]int, m.Size)
	for seat := range members {
		members[seat] = seat
		if m.Members != nil {
			members[seat] = int(m.Members[seat])
		}
	}
	return members
}
