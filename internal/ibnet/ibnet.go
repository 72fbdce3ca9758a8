// Package ibnet sorts ranks into subgroups by the RDMA subnets that they share.
// It works from all ranks' port cards alone, so every rank gets the same answer
// even where subnets overlap.
//
// The package is part of the engine and carries no promise of compatibility.
package ibnet

import (
	"cmp"
	"maps"
	"slices"
)

// A Subgroup is a set of ranks that can all connect to each other.
type Subgroup struct {
	Ranks []int // in rising order; the first leads
	Rails int   // how many ports of every member reach all the others
}

// A path is a subnet and a way to connect on it.
type path struct {
	subnet uint64
	method uint8
}

// A connectionGroup is the ranks that have a path and no subgroup yet.
type connectionGroup struct {
	path
	members []member // in rising order
}

type member struct {
	rank     int
	ports    int
	priority uint8 // the highest that it gives the method
}

// Select returns the subgroups of the ranks with the given cards, in the order of
// their leaders. It takes the largest connection group, removes its members from
// the others, and repeats. A rank that can connect on no port is in none.
func Select(cards []Card) (subgroups []Subgroup) {
	for groups := connectionGroups(cards); len(groups) > 0; {
		chosen := slices.MinFunc(groups, precedence)
		s := Subgroup{Rails: rails(chosen, groups)}
		for _, m := range chosen.members {
			s.Ranks = append(s.Ranks, m.rank)
		}
		subgroups = append(subgroups, s)
		groups = slices.DeleteFunc(groups, func(g *connectionGroup) bool {
			g.members = slices.DeleteFunc(g.members, func(m member) bool {
				_, taken := slices.BinarySearch(s.Ranks, m.rank)
				return taken
			})
			return len(g.members) == 0
		})
	}
	slices.SortFunc(subgroups, func(a, b Subgroup) int { return cmp.Compare(a.Ranks[0], b.Ranks[0]) })
	return subgroups
}

func connectionGroups(cards []Card) []*connectionGroup {
	groups := make(map[path]*connectionGroup)
	for _, card := range slices.SortedFunc(slices.Values(cards), func(a, b Card) int { return cmp.Compare(a.Rank, b.Rank) }) {
		for _, port := range card.Ports {
			priorities := make(map[uint8]uint8)
			for _, method := range port.Methods {
				priorities[method.ID] = max(priorities[method.ID], method.Priority)
			}
			for method, priority := range priorities {
				p := path{port.Subnet, method}
				if groups[p] == nil {
					groups[p] = &connectionGroup{path: p}
				}
				groups[p].add(card.Rank, priority)
			}
		}
	}
	return slices.Collect(maps.Values(groups))
}

// add counts one port of a rank. Ranks must be added in rising order.
func (g *connectionGroup) add(rank int, priority uint8) {
	if len(g.members) == 0 || g.members[len(g.members)-1].rank != rank {
		g.members = append(g.members, member{rank: rank})
	}
	m := &g.members[len(g.members)-1]
	m.ports, m.priority = m.ports+1, max(m.priority, priority)
}

// precedence is a total order, with the group to take first as the least.
func precedence(a, b *connectionGroup) int {
	order := cmp.Or(
		cmp.Compare(len(b.members), len(a.members)),
		cmp.Compare(a.members[0].rank, b.members[0].rank),
		cmp.Compare(a.subnet, b.subnet))
	if order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.priority(), a.priority()), cmp.Compare(a.method, b.method))
}

func (g *connectionGroup) priority() uint8 {
	return slices.MaxFunc(g.members, func(a, b member) int { return cmp.Compare(a.priority, b.priority) }).priority
}

// rails adds up, over the subnets that join just the members of chosen, the fewest
// ports that any of them has there.
func rails(chosen *connectionGroup, groups []*connectionGroup) (total int) {
	bySubnet := make(map[uint64]int)
	for _, g := range groups {
		if slices.EqualFunc(g.members, chosen.members, func(a, b member) bool { return a.rank == b.rank }) {
			fewest := slices.MinFunc(g.members, func(a, b member) int { return cmp.Compare(a.ports, b.ports) }).ports
			bySubnet[g.subnet] = max(bySubnet[g.subnet], fewest)
		}
	}
	for _, count := range bySubnet {
		total += count
	}
	return total
}
