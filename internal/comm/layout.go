package comm

import (
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/sbgp"
)

// A Layout is how a list of ranks lies on the machine. One rank of a process works it out, and
// the members of a communicator there share it, as do those of its duplicates.
type Layout struct {
	process *Process
	members ranks.Set
	// subgroups runs sbgp once. For a local list that waits until a user asks, as no algorithm does.
	subgroups func() *sbgp.Hierarchy

	// local says that all are in one process of the machine, which in a simulation is not the real one.
	local     bool
	hierarchy *collectives.Hierarchy // nil if so

	// These are nil if all are in this process.
	inProcess []int // the members in this process
	leaders   []int // the lowest member in each process

	leaderCalls sync.Map // of the calls of ViaLeader that are under way, by a leaderCallKey
}

// NewLayout returns that of a list with a member in this process.
func (p *Process) NewLayout(members ranks.Set) *Layout {
	l := &Layout{process: p, members: members}
	l.subgroups = sync.OnceValue(func() *sbgp.Hierarchy { return sbgp.Select(p.Sbgp, members.Size(), l.place) })
	if len(p.Directory.Cards) > 1 {
		l.findProcesses()
	}
	if len(l.leaders) <= 1 {
		l.inProcess, l.leaders = nil, nil
	}
	if l.local = l.leaders == nil && !l.spansSimulatedHosts(); l.local {
		return l
	}
	var subgroups [][]int
	for _, subgroup := range l.subgroups().Subgroups {
		subgroups = append(subgroups, subgroup.Ranks)
	}
	l.hierarchy = collectives.NewHierarchy(members.Size(), subgroups)
	return l
}

// findProcesses lists the members in this process, and the leaders.
func (l *Layout) findProcesses() {
	var seen bitset.BitSet
	for rank := range l.members.Size() {
		process := l.processOf(rank)
		if process == l.process.Index {
			l.inProcess = append(l.inProcess, rank)
		}
		if !seen.Test(uint(process)) {
			seen.Set(uint(process))
			l.leaders = append(l.leaders, rank)
		}
	}
}

func (l *Layout) processOf(rank int) int {
	return int(l.process.Directory.Owners[l.members.World(rank)])
}

// countInProcess returns how many of some members are in this process.
func (l *Layout) countInProcess(members []int32) (count int) {
	for _, rank := range members {
		if l.processOf(int(rank)) == l.process.Index {
			count++
		}
	}
	return count
}

func (l *Layout) spansSimulatedHosts() bool {
	for rank := 1; l.process.Job.Simulation != nil && rank < l.members.Size(); rank++ {
		if l.place(rank).Host != l.place(0).Host {
			return true
		}
	}
	return false
}

func (l *Layout) place(rank int) sbgp.Place {
	if s := l.process.Job.Simulation; s != nil {
		host := s.Platform.Host(l.members.World(rank))
		return sbgp.Place{Host: host, Process: host}
	}
	d, owner := l.process.Directory, l.processOf(rank)
	return sbgp.Place{Host: d.Hosts[owner], Process: owner, Ports: d.Ports[owner]}
}

// subset returns the list of some members, as ranks of the world.
func (l *Layout) subset(members []int32) ranks.Set {
	world := make([]int32, len(members))
	for i, rank := range members {
		world[i] = int32(l.members.World(int(rank)))
	}
	return ranks.Of(world)
}
