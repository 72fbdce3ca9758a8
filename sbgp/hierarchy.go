package sbgp

import "slices"

// A Subgroup is a set of ranks of one communicator, in rising order.
type Subgroup struct {
	Name  string // of the component
	ID    int    // differs between any two subgroups that share a member
	Ranks []int
	Rails int // of ibnet: the ports over which every member reaches the others

	Below  []*Subgroup // for each member, the highest lower subgroup that it leads, if any
	parent *Subgroup
}

// A Hierarchy holds the subgroups of one communicator. It never changes.
type Hierarchy struct {
	Subgroups []*Subgroup // from the lowest level up
	lowest    []*Subgroup // by rank
}

// Select builds the hierarchy of a communicator of size ranks.
func Select(order []Component, size int, place func(rank int) Place) *Hierarchy {
	h := &Hierarchy{lowest: make([]*Subgroup, size)}
	ranks, highest := make([]int, size), make([]*Subgroup, size)
	for i := range ranks {
		ranks[i] = i
	}
	for _, component := range order {
		for _, g := range component.divide(ranks, place) {
			g.Name, h.Subgroups = component.Name, append(h.Subgroups, g)
			for _, rank := range g.Ranks {
				if led := highest[rank]; led == nil {
					h.lowest[rank] = g
				} else {
					// The id is the maximum of the members' counters, each of which is
					// one past the id of that member's last subgroup.
					g.ID, g.Below, led.parent = max(g.ID, led.ID+1), append(g.Below, led), g
				}
				highest[rank] = g
			}
		}
		ranks = slices.DeleteFunc(ranks, func(rank int) bool { return highest[rank] != nil && highest[rank].Ranks[0] != rank })
	}
	return h
}

// Top returns the subgroup that all others are below.
func (h *Hierarchy) Top() *Subgroup { return h.Subgroups[len(h.Subgroups)-1] }

// Of returns the subgroups that hold rank, from the lowest level up. The rank leads all but the
// last.
func (h *Hierarchy) Of(rank int) []*Subgroup {
	groups := []*Subgroup{h.lowest[rank]}
	for g := groups[0]; g.Ranks[0] == rank && g.parent != nil; g = g.parent {
		groups = append(groups, g.parent)
	}
	return groups
}
