package agree

import (
	"maps"
	"slices"
)

// A bench is a machine's part as the arbiter. It may get notes before it has
// heard that it is.
type bench struct {
	machine   *Machine
	heard     map[int]bool // the processes that have handed over
	inherited map[Key]*Tally
	cases     map[Key]*hearing
}

// A hearing is an undecided poll as the arbiter sees it.
type hearing struct {
	*Motion
	processes []int          // with members
	ballots   map[int]*Tally // nil until they have been called for
}

func (b *bench) read(from int, n Note) {
	switch {
	case n.Handover != nil:
		b.heard[from] = true
		for _, verdict := range n.Handover.Verdicts {
			b.inherited[verdict.Key] = verdict
		}
	case n.Open != nil && b.cases[n.Open.Key] == nil:
		b.cases[n.Open.Key] = &hearing{Motion: n.Open, processes: b.processesOf(n.Open)}
	case n.Ballot != nil && b.cases[n.Ballot.Key] != nil:
		b.cases[n.Ballot.Key].ballots[from] = n.Ballot
	}
	b.review()
}

func (b *bench) processesOf(m *Motion) []int {
	processes := make(map[int]bool)
	for rank := range m.Size {
		processes[int(b.machine.Owners[m.world(rank)])] = true
	}
	return slices.Sorted(maps.Keys(processes))
}

// review moves every hearing on as far as it can go.
func (b *bench) review() {
	m := b.machine
	live := m.Live()
	if live[0] != m.Process || m.Process > 0 && slices.ContainsFunc(live, func(p int) bool { return !b.heard[p] }) {
		return
	}
	for key, h := range b.cases {
		h.processes = slices.DeleteFunc(slices.Clone(h.processes), func(p int) bool {
			_, lives := slices.BinarySearch(live, p)
			return !lives
		})
		verdict := b.inherited[key]
		switch {
		case verdict != nil:
		case h.ballots == nil && len(h.processes) > 0:
			h.ballots = make(map[int]*Tally)
			m.Send(Note{Call: h.Motion}, h.processes...)
			continue
		case slices.ContainsFunc(h.processes, func(p int) bool { return h.ballots[p] == nil }):
			continue
		default:
			verdict = b.count(h)
		}
		delete(b.cases, key)
		m.Send(Note{Verdict: verdict}, h.processes...)
	}
}

// count leaves out the ballots of processes that have died since.
func (b *bench) count(h *hearing) *Tally {
	verdict := &Tally{Key: h.Key}
	b.machine.Knowledge(verdict)
	for _, p := range h.processes {
		verdict.add(h.ballots[p])
	}
	slices.Sort(verdict.Voters)
	slices.Sort(verdict.Acknowledged)
	seen := make(map[int]bool)
	verdict.Failed = slices.DeleteFunc(verdict.Failed, func(rank int) bool {
		again := seen[rank]
		seen[rank] = true
		return again
	})
	verdict.Acknowledged = slices.Compact(verdict.Acknowledged)
	return verdict
}
