package agree

import (
	"maps"
	"slices"
)

// A coordinator collects the ballots and decides. Every machine has one, but only that of the
// first live process acts. It may get messages before it learns that it is the first.
type coordinator struct {
	machine    *Machine
	handedOver map[int]bool // the processes that have handed over
	inherited  map[Key]*Tally
	undecided  map[Key]*ballotSet

	filling, syncing batch
}

// A ballotSet is the coordinator's state of an undecided instance.
type ballotSet struct {
	*Instance
	processes []int          // the processes that have members
	ballots   map[int]*Tally // by process; nil until the ballots have been requested
}

func (c *coordinator) read(from int, msg Message) {
	switch {
	case msg.Handover != nil:
		c.handedOver[from] = true
		for _, decision := range msg.Handover.Decisions {
			c.inherited[decision.Key] = decision
		}
		c.progress()
	case msg.Synced:
		delete(c.syncing.awaited, from)
		c.collect()
	case msg.Open != nil && c.undecided[msg.Open.Key] == nil:
		set := &ballotSet{Instance: msg.Open, processes: c.processesOf(msg.Open)}
		c.undecided[set.Key] = set
		c.advance(set)
	case msg.Ballot != nil && c.undecided[msg.Ballot.Key] != nil:
		set := c.undecided[msg.Ballot.Key]
		set.ballots[from] = msg.Ballot
		c.advance(set)
	}
}

func (c *coordinator) processesOf(m *Instance) []int {
	processes := make(map[int]bool)
	for rank := range m.Size {
		processes[int(c.machine.Owners[m.world(rank)])] = true
	}
	return slices.Sorted(maps.Keys(processes))
}

// progress takes every undecided instance as far as it can go.
func (c *coordinator) progress() {
	for _, set := range c.undecided {
		c.advance(set)
	}
	live := c.machine.Live()
	maps.DeleteFunc(c.syncing.awaited, func(p int, _ bool) bool { return !isAmong(live, p) })
	c.collect()
}

func isAmong(sorted []int, process int) bool {
	_, found := slices.BinarySearch(sorted, process)
	return found
}

// advance takes one as far as it can go.
func (c *coordinator) advance(set *ballotSet) {
	m := c.machine
	m.steps++
	live := m.Live()
	if live[0] != m.Process || m.Process > 0 && slices.ContainsFunc(live, func(p int) bool { return !c.handedOver[p] }) {
		return
	}
	set.processes = slices.DeleteFunc(slices.Clone(set.processes), func(p int) bool { return !isAmong(live, p) })
	decision := c.inherited[set.Key]
	switch {
	case decision != nil:
	case set.ballots == nil && len(set.processes) > 0:
		set.ballots = make(map[int]*Tally)
		m.Send(Message{Request: set.Instance}, set.processes...)
		return
	case slices.ContainsFunc(set.processes, func(p int) bool { return set.ballots[p] == nil }):
		return
	default:
		decision = c.count(set)
	}
	delete(c.undecided, set.Key)
	m.Send(Message{Decision: decision}, set.processes...)
	if m.FaultTolerant && set.Sequence != 0 {
		c.filling.add(set.Key, set.processes)
		c.collect()
	}
}

// count sums the ballots into a decision. It leaves out those of processes that have died since.
func (c *coordinator) count(set *ballotSet) *Tally {
	decision := &Tally{Key: set.Key}
	decision.Failed, decision.Acknowledged = c.machine.Knowledge(set.members())
	for _, p := range set.processes {
		decision.add(set.ballots[p])
	}
	slices.Sort(decision.Voters)
	slices.Sort(decision.Acknowledged)
	seen := make(map[int]bool)
	decision.Failed = slices.DeleteFunc(decision.Failed, func(rank int) bool {
		again := seen[rank]
		seen[rank] = true
		return again
	})
	decision.Acknowledged = slices.Compact(decision.Acknowledged)
	return decision
}
