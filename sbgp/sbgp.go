// Package sbgp selects subgroups: it sorts the ranks of a communicator into a
// hierarchy that follows the shape of the machine.
//
// Each component divides the ranks that take part into subgroups. The lowest
// member of a subgroup leads it, and only leaders go on to the next component.
// Selection is a pure function of the ranks' cards, so every rank gets the same.
//
// The package is part of the engine and carries no promise of compatibility.
package sbgp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
)

// A Place is what a rank's card says about where it runs.
type Place struct {
	Host    int
	Process int // in the job, not on the host
}

// A Component puts ranks in one subgroup when it gives their places one key.
type Component struct {
	Name string
	key  func(Place) int
}

var components = []Component{process, basesmuma, p2p}

// Default is the order of components unless the user gives another.
const Default = "process,basesmuma,p2p"

// Parse returns the components with the given names. It adds p2p, which is
// always last, if that is left out.
func Parse(names []string) ([]Component, error) {
	known := make([]string, len(components))
	for i, c := range components {
		known[i] = c.Name
	}
	var order []Component
	for i, name := range names {
		at := slices.Index(known, name)
		switch {
		case at < 0:
			return nil, fmt.Errorf("%q is not one of %s; did you mean %q?",
				name, strings.Join(known, ", "), suggest.Nearest(name, known))
		case slices.Contains(names[:i], name):
			return nil, fmt.Errorf("%q is listed twice", name)
		case name == p2p.Name && i != len(names)-1:
			return nil, fmt.Errorf("%q takes all ranks that remain, so it must be last", name)
		case name != p2p.Name:
			order = append(order, components[at])
		}
	}
	return append(order, p2p), nil
}

// A Subgroup is a set of ranks of one communicator, in rising order.
type Subgroup struct {
	Name  string // of the component
	ID    int    // differs between any two subgroups that share a member
	Ranks []int
}

// A Hierarchy holds the subgroups of one communicator, level by level.
type Hierarchy struct {
	levels []level
	place  func(rank int) Place
}

type level struct {
	key    func(Place) int
	groups map[int]*Subgroup
}

// Select builds the hierarchy of a communicator of size ranks.
func Select(order []Component, size int, place func(rank int) Place) *Hierarchy {
	h := &Hierarchy{place: place}
	ranks := make([]int, size)
	for i := range ranks {
		ranks[i] = i
	}
	// A subgroup's id is the maximum of its members' counters, which then move
	// past it. Each has been in one subgroup per level, so that is the depth.
	for depth, component := range order {
		l := level{component.key, make(map[int]*Subgroup)}
		var leaders []int
		for _, rank := range ranks {
			key := component.key(place(rank))
			if l.groups[key] == nil {
				l.groups[key] = &Subgroup{Name: component.Name, ID: depth}
				leaders = append(leaders, rank)
			}
			l.groups[key].Ranks = append(l.groups[key].Ranks, rank)
		}
		h.levels, ranks = append(h.levels, l), leaders
	}
	return h
}

// Of returns the subgroups that hold rank, from the lowest level up. It leads
// all but the last. The caller must not change them.
func (h *Hierarchy) Of(rank int) []*Subgroup {
	var groups []*Subgroup
	for _, l := range h.levels {
		group := l.groups[l.key(h.place(rank))]
		if groups = append(groups, group); group.Ranks[0] != rank {
			break
		}
	}
	return groups
}
