package hang

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

// An instance is one collective of one communicator.
type instance struct {
	comm     pml.Context
	sequence int
}

func instanceOf(w actors.Wait) instance { return instance{w.Comm, w.Collective.Sequence} }

// A graph is the wait-for graph of the ranks. A rank in a collective waits for the missing ranks:
// those that the collective needs and that have not entered it. A wait for a goroutine of the rank
// is no edge: that goroutine's own waits are.
type graph struct {
	*report
	waits   map[int][]actors.Wait
	inside  map[instance]map[int]bool
	missing map[instance][]int
}

func (r *report) graph() *graph {
	g := &graph{r, make(map[int][]actors.Wait), make(map[instance]map[int]bool), make(map[instance][]int)}
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			if !p.Background && !isGoroutine(w) {
				g.waits[p.Rank] = append(g.waits[p.Rank], w)
			}
			if in := instanceOf(w); isCollective(w) {
				if g.inside[in] == nil {
					g.inside[in] = make(map[int]bool)
				}
				g.inside[in][p.Rank] = true
			}
		}
	}
	for _, part := range r.parts {
		g.findMissing(part)
	}
	for in, inside := range g.inside {
		if g.missing[in] == nil {
			g.missing[in] = g.membersOf(in.comm, func(rank int) bool { return !inside[rank] })
		}
		slices.Sort(g.missing[in])
		g.missing[in] = slices.Compact(g.missing[in])
	}
	return g
}

// findMissing finds the missing ranks of the collectives in one process. A combining node, where
// the ranks of a process combine their contributions, can miss only ranks of that process: those
// of other processes may have done their part and left.
func (g *graph) findMissing(part *dump) {
	var here map[int]bool
	combining := make(map[instance]bool)
	for _, p := range part.Parked {
		for _, w := range p.Waits {
			switch in := instanceOf(w); {
			case !isCollective(w):
			case w.Peer >= 0 && !g.inside[in][w.Peer]:
				g.missing[in] = append(g.missing[in], w.Peer)
			case w.Peer == actors.SameProcess && !combining[in]:
				combining[in] = true
				if here == nil {
					here = part.ranks()
				}
				absent := g.membersOf(in.comm, func(rank int) bool { return here[rank] && !g.inside[in][rank] })
				g.missing[in] = append(g.missing[in], absent...)
			}
		}
	}
}

func (s *dump) ranks() map[int]bool {
	all := make(map[int]bool, len(s.Parked)+len(s.Returned))
	for _, p := range s.Parked {
		all[p.Rank] = true
	}
	for _, o := range s.Outside {
		all[o.Rank] = true
	}
	for _, rank := range s.Returned {
		all[rank] = true
	}
	return all
}

func (r *report) membersOf(comm pml.Context, wanted func(rank int) bool) (list []int) {
	m := r.Members[comm]
	for rank := range m.Size {
		if m.List != nil {
			rank = int(m.List[rank])
		}
		if wanted(rank) {
			list = append(list, rank)
		}
	}
	return list
}

// needs returns the ranks without which w cannot end, unless it is a wildcard.
func (g *graph) needs(w actors.Wait) []int {
	switch {
	case isCollective(w):
		return g.missing[instanceOf(w)]
	case w.Peer == pml.AnySource || w.Peer == actors.Unknown:
		return nil
	}
	return []int{w.Peer}
}

// rootCause names a rank that is waited for and has ended or is blocked outside the library, or
// else a cycle.
func (r *report) rootCause() string {
	g, searched := r.graph(), make(map[instance]bool)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			if p.Background || isCollective(w) && searched[instanceOf(w)] {
				continue
			}
			searched[instanceOf(w)] = true
			for _, peer := range g.needs(w) {
				if g.waits[peer] == nil {
					return r.waitsFor(p.Rank, w, peer)
				}
			}
		}
	}
	first := slices.IndexFunc(r.Parked, func(p actors.Parked) bool { return g.waits[p.Rank] != nil })
	if first < 0 {
		return "every rank that has not returned is blocked outside the library"
	}
	return g.cycle(r.Parked[first].Rank)
}

// waitsFor describes the wait for a peer that has no call of its own.
func (r *report) waitsFor(rank int, w actors.Wait, peer int) string {
	state := "is blocked outside the library"
	switch {
	case has(r.Failed, peer):
		state = "has failed"
	case has(r.Returned, peer):
		state = "has returned"
	}
	if w.Mode == pml.Lock {
		state = "holds the lock and " + state
	}
	return fmt.Sprintf("rank %d waits in %s for rank %d, which %s", rank, w.Call, peer, state)
}

// cycle follows the waits from a rank until it comes to one that it has seen.
func (g *graph) cycle(rank int) string {
	var path []int
	for seen := make(map[int]int); ; {
		if start, again := seen[rank]; again {
			return describeCycle(path[start:]) + g.describeSkew(path[start:])
		}
		seen[rank], path = len(path), append(path, rank)
		waits := g.waits[rank]
		specific := slices.IndexFunc(waits, func(w actors.Wait) bool { return len(g.needs(w)) > 0 })
		switch {
		case specific >= 0:
			rank = g.needs(waits[specific])[0]
		case len(waits) == 0 || !isReceive(waits[0]):
			return "no rank can go on"
		default:
			senders := g.membersOf(waits[0].Comm, func(other int) bool { return other != rank && g.waits[other] != nil })
			if len(senders) == 0 {
				return g.describeWildcard(rank, waits[0])
			}
			rank = senders[0]
		}
	}
}

// describeSkew names two ranks of a cycle that are at different collectives of one communicator, if there are such.
func (g *graph) describeSkew(cycle []int) string {
	for i, behind := range cycle {
		ahead := cycle[(i+1)%len(cycle)]
		a, b := g.waits[ahead][0], g.waits[behind][0]
		if isCollective(a) && isCollective(b) && a.Comm == b.Comm && a.Collective.Sequence > b.Collective.Sequence {
			return fmt.Sprintf("; rank %d has called fewer collectives on %v than rank %d, and may have skipped one", behind, b.Comm, ahead)
		}
	}
	return ""
}

// describeWildcard describes a wait for AnySource when no other member is waiting in a call.
func (g *graph) describeWildcard(rank int, w actors.Wait) string {
	others := "has returned"
	if g.membersOf(w.Comm, func(other int) bool { return other != rank && !has(g.Returned, other) && !has(g.Failed, other) }) != nil {
		others = "has returned or is blocked outside the library"
	}
	return fmt.Sprintf("rank %d waits in %s for any rank, and every other %s", rank, w.Call, others)
}

func describeCycle(cycle []int) string {
	const maxListed = 4
	if len(cycle) == 1 {
		return fmt.Sprintf("rank %d waits for itself", cycle[0])
	}
	text := fmt.Sprintf("rank %d waits for rank %d", cycle[0], cycle[1])
	for _, rank := range cycle[2:min(len(cycle), maxListed)] {
		text += fmt.Sprintf(", which waits for rank %d", rank)
	}
	if len(cycle) > maxListed {
		return text + ", and so on round a cycle of " + ranks.Describe(slices.Sorted(slices.Values(cycle)))
	}
	return text + fmt.Sprintf(", which waits for rank %d: a cycle", cycle[0])
}
