// Package sbgp selects subgroups: it sorts the ranks of a communicator into a
// hierarchy that follows the shape of the machine.
//
// Each component divides the ranks that take part into subgroups. The lowest
// member of a subgroup leads it, and only leaders go on to the next component.
// Selection is a pure function of the ranks' places, so every rank gets the same.
//
// The package is part of the engine and carries no promise of compatibility.
package sbgp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/suggest"
)

// A Place says where a rank runs. It comes from the rank's cards, the records that processes
// exchange at start-up.
type Place struct {
	Host    int
	Process int // in the job, not on the host
	Ports   []fabric.Port
}

// A Component divides ranks, which are in rising order, into subgroups. A rank
// that it leaves out goes on to the next.
type Component struct {
	Name, Key string
	divide    func(ranks []int, place func(rank int) Place) []*Subgroup
}

// groupBy returns the component that groups the ranks whose places have the same key.
func groupBy(name string, key func(Place) int) Component {
	return Component{Name: name, divide: func(ranks []int, place func(int) Place) (groups []*Subgroup) {
		byKey := make(map[int]*Subgroup)
		for _, rank := range ranks {
			t := key(place(rank))
			if byKey[t] == nil {
				byKey[t] = new(Subgroup)
				groups = append(groups, byKey[t])
			}
			byKey[t].Ranks = append(byKey[t].Ranks, rank)
		}
		return groups
	}}
}

var components = map[string]Component{
	"process": process, "basesmuma": basesmuma, "p2p": p2p,
	"ibnet": ibnetAll, "ibnet:all": ibnetAll, "ibnet:node": ibnetNode,
}

// Default is the order of components unless the user gives another.
const Default = "process,basesmuma,ibnet,p2p"

// Parse returns the components with the given names. It adds p2p, which is
// always last, if that is left out.
func Parse(names []string) ([]Component, error) {
	var order []Component
	for i, name := range names {
		c, known := components[name]
		switch {
		case !known:
			choices := slices.Sorted(maps.Keys(components))
			return nil, fmt.Errorf("%q is not one of %s; did you mean %q?",
				name, strings.Join(choices, ", "), suggest.Nearest(name, choices))
		case slices.ContainsFunc(order, func(earlier Component) bool { return earlier.Name == c.Name && earlier.Key == c.Key }):
			return nil, fmt.Errorf("%q is listed twice", name)
		case name == p2p.Name && i != len(names)-1:
			return nil, fmt.Errorf("%q takes all ranks that remain, so it must be last", name)
		case name != p2p.Name:
			order = append(order, c)
		}
	}
	return append(order, p2p), nil
}
