package mapping

import (
	"fmt"

	"github.com/mpigo/mpigo/internal/topology"
)

// A Policy is what the user has asked of the three steps. The zero Policy fills each host's slots
// in turn, and binds nothing.
type Policy struct {
	Strategy Strategy
	Object   Count  // for ByObject and ByPattern, what takes a rank at a time
	Span     bool   // the objects of all hosts take turns, not those of each host
	File     string // for Sequential and ByRankfile
	Rankfile *Rankfile

	// Pattern is the ranks on each object, in place of a host's slots.
	Pattern Count
	// GoRound starts Pattern again after the last host, whatever their slots, as Hydra does.
	GoRound bool
	// DefaultSlots is the slots on each object of a host that states none.
	DefaultSlots  Count
	Oversubscribe Permission
	NoLocal       bool // the launcher's host gets no ranks

	PEs       int   // the processing elements of each rank, or 0 if the user has not said
	HWThreads bool  // those are hardware threads, not cores
	PEList    []int // the logical numbers of the only ones to use, if any

	Ranking Ranking
	Binding Binding
}

// A Strategy is a way to map ranks.
type Strategy int

// The strategies.
const (
	ByBinding  Strategy = iota // by the object to which ranks are bound, or else by slot
	BySlot                     // fill each host's slots in turn
	ByNode                     // one rank to each host in turn
	ByObject                   // by slot, and on a host one rank to each object in turn
	ByPattern                  // fill each object with the ranks of the pattern
	Sequential                 // one rank for each mention of a host
	ByRankfile
)

// A Count is a number that goes with the objects of a level. It says nothing if N is 0.
type Count struct {
	N     int
	Level topology.Level
}

// String writes "1 core" or "4 cores".
func (c Count) String() string {
	if c.N == 1 {
		return fmt.Sprintf("1 %v", c.Level)
	}
	return fmt.Sprintf("%d %vs", c.N, c.Level)
}

// A Permission is the user's word on something, if any.
type Permission int

// The permissions.
const (
	Unsaid Permission = iota
	Allowed
	Forbidden
)

// A Ranking is the order in which the mapped ranks are numbered.
type Ranking struct {
	Order Order
	Level topology.Level // for RoundRobin and Span; Machine stands for the level of the mapping
}

// An Order is a kind of Ranking.
type Order int

// The orders.
const (
	Natural    Order = iota // Node if mapped by node, Span if the mapping spans, and else Fill
	Slot                    // host by host, each in the order of mapping
	Node                    // the hosts in turn
	Fill                    // host by host, and object by object
	RoundRobin              // host by host, and its objects in turn
	Span                    // the objects of all hosts in turn
)

// A Binding says to which CPUs a rank is confined.
type Binding struct {
	Target Target
	Object Count       // for ToObjects, how many for each rank
	Lists  []Selection // for ToLists

	Overload    Permission // to bind more ranks to some CPUs than there are
	IfSupported bool       // a host that cannot bind runs its ranks unbound
}

// A Target is a kind of Binding.
type Target int

// The targets.
const (
	Implied   Target = iota // what the mapping names, if it names a part of a host
	Unbound                 // anywhere in the PEList
	ToObjects               // the objects that hold the rank's processing elements
	ToLists                 // a host's ranks take Lists in turn
	ToPEList                // a host's ranks take the PEList in turn
	ToCPUs                  // a host's ranks take its CPUs in turn, in the kernel's order
)
