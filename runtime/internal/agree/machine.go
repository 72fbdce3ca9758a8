package agree

import (
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/mpigo/mpigo/actors/pml"
)

// A World is what a machine knows of its job.
type World struct {
	Process int
	Owners  []int32 // the process of each rank
	// Mortal says that arbiters may die, or that a verdict may come before the vote.
	Mortal bool
	Live   func() []int
	Send   func(n Note, processes ...int) // never calls the machine back at once
	// Knowledge fills in a tally's Failed and Acknowledged.
	Knowledge func(*Tally)
}

// A Machine is one process's part. One goroutine at a time may call its methods.
type Machine struct {
	World
	arbiter  int
	ended    bitset.BitSet // ranks of this process
	polls    map[Key]*poll
	verdicts map[pml.Context]*Tally // the last of each communicator
	bench    bench
}

// A poll is an undecided one as a member's process sees it.
type poll struct {
	Motion
	awaited      []int32 // the members here, as ranks of the communicator, less some that have voted or ended
	voted        bitset.BitSet
	tally        Tally
	waiters      []func(*Tally)
	known, asked bool // the arbiter has heard of it; it waits for the ballot
}

// New returns a machine.
func New(w World) *Machine {
	m := &Machine{World: w, polls: make(map[Key]*poll), verdicts: make(map[pml.Context]*Tally)}
	m.bench = bench{machine: m, cases: make(map[Key]*hearing), inherited: make(map[Key]*Tally), heard: make(map[int]bool)}
	return m
}

// Vote adds a vote, which may be of no voter, and has decided called with the
// verdict. All callers in a process get the same one, and must not change it.
func (m *Machine) Vote(motion *Motion, vote *Tally, decided func(*Tally)) {
	if verdict := m.verdicts[motion.Comm]; verdict != nil && verdict.Key == motion.Key {
		decided(verdict)
		return
	}
	p := m.poll(motion)
	for _, voter := range vote.Voters {
		p.voted.Set(uint(voter))
	}
	p.tally.add(vote)
	p.waiters = append(p.waiters, decided)
	m.advance(p)
}

// End says that a rank of this process will cast no more votes.
func (m *Machine) End(rank int) {
	m.ended.Set(uint(rank))
	for _, p := range m.polls {
		m.advance(p)
	}
}

// Bereave says that World.Live has shrunk.
func (m *Machine) Bereave() {
	if arbiter := m.Live()[0]; arbiter != m.arbiter {
		m.arbiter = arbiter
		m.Send(Note{Handover: &Handover{slices.Collect(maps.Values(m.verdicts))}}, arbiter)
		for key, p := range m.polls {
			p.known, p.asked = false, false
			if len(p.waiters) == 0 {
				delete(m.polls, key)
			} else {
				m.advance(p)
			}
		}
	}
	m.bench.review()
}

// Read takes a note from a live process.
func (m *Machine) Read(from int, n Note) {
	switch {
	case n.Call != nil:
		p := m.poll(n.Call)
		p.known, p.asked = true, true
		m.advance(p)
	case n.Verdict != nil:
		m.decide(n.Verdict)
	default:
		m.bench.read(from, n)
	}
}

func (m *Machine) poll(motion *Motion) *poll {
	p := m.polls[motion.Key]
	if p == nil {
		p = &poll{Motion: *motion, tally: Tally{Key: motion.Key}}
		for rank := range motion.Size {
			if int(m.Owners[motion.world(rank)]) == m.Process {
				p.awaited = append(p.awaited, int32(rank))
			}
		}
		m.polls[motion.Key] = p
	}
	return p
}

func (m *Machine) advance(p *poll) {
	if !p.known {
		p.known = true
		m.Send(Note{Open: &p.Motion}, m.arbiter)
	}
	for len(p.awaited) > 0 && (p.voted.Test(uint(p.awaited[0])) || m.ended.Test(uint(p.world(int(p.awaited[0]))))) {
		p.awaited = p.awaited[1:]
	}
	if p.asked && len(p.awaited) == 0 {
		p.asked = false
		ballot := p.tally
		m.Knowledge(&ballot)
		m.Send(Note{Ballot: &ballot}, m.arbiter)
	}
}

func (m *Machine) decide(verdict *Tally) {
	if last := m.verdicts[verdict.Comm]; m.Mortal && (last == nil || last.Sequence < verdict.Sequence) {
		m.verdicts[verdict.Comm] = verdict
	}
	if p := m.polls[verdict.Key]; p != nil {
		delete(m.polls, verdict.Key)
		for _, decided := range p.waiters {
			decided(verdict)
		}
	}
}
