package collectives

import (
	"cmp"
	"slices"
)

// A branch is a subtree of an order, as an aligned span of places. Each leaf has
// two places, which the ranks of a pair share out.
type branch struct{ first, width int }

func (o order) branch(rank int) branch {
	if rank < 2*o.extra {
		return branch{rank, 1}
	}
	return branch{2 * o.leaf(rank), 2}
}

func (n branch) isLeftOf(sibling branch) bool {
	return n.first&n.width == 0 && sibling == branch{n.first + n.width, n.width}
}

// A plan lets a subgroup take part in a reduction without changing the order of
// the whole communicator, however its ranks are dealt. Each member brings the
// results of some branches, and the subgroup merges those that are siblings.
type plan struct {
	// regular says that each member brings one, and that the subgroup's own order
	// merges them into one just as the communicator's would.
	regular bool
	starts  []int    // the first slot of each member's, and then the number of slots
	merges  [][2]int // of the slots of two siblings, into the left one
	results []int    // the slots of the branches that remain, from left to right
}

func (p *plan) slots() int { return p.starts[len(p.starts)-1] }

// takeSlots returns scratch for the members' partial results of n bytes each.
func (p *plan) takeSlots(c *Call, n int) blocks {
	return blocks{c.takeScratch(p.slots() * n), n, p.starts}
}

// newPlan also returns the branches that remain.
func newPlan(byMember [][]branch) (p plan, remaining []branch) {
	var branches []branch
	for _, ofMember := range byMember {
		p.starts, branches = append(p.starts, len(branches)), append(branches, ofMember...)
	}
	p.starts = append(p.starts, len(branches))

	slots := make([]int, len(branches))
	for slot := range slots {
		slots[slot] = slot
	}
	slices.SortFunc(slots, func(a, b int) int { return cmp.Compare(branches[a].first, branches[b].first) })
	for _, slot := range slots {
		n := branches[slot]
		for last := len(remaining) - 1; last >= 0 && remaining[last].isLeftOf(n); last-- {
			p.merges = append(p.merges, [2]int{p.results[last], slot})
			slot, n = p.results[last], branch{remaining[last].first, 2 * n.width}
			p.results, remaining = p.results[:last], remaining[:last]
		}
		p.results, remaining = append(p.results, slot), append(remaining, n)
	}

	own := newOrder(len(branches))
	p.regular = len(branches) == len(byMember) && len(remaining) == 1
	for member := 0; p.regular && member < len(branches); member++ {
		p.regular = branches[member].width*2*own.leaves == own.branch(member).width*remaining[0].width
	}
	return p, remaining
}

// apply merges the members' partial results. It returns the results side by
// side, in scratch or in place.
func (p *plan) apply(c *Call, gathered blocks) []byte {
	slot := func(i int) []byte { return block(gathered.buf, i, gathered.unit) }
	for _, m := range p.merges {
		c.reduce(slot(m[0]), slot(m[0]), slot(m[1]))
	}
	if len(p.results) == 1 {
		return slot(p.results[0])
	}
	results := c.takeScratch(len(p.results) * gathered.unit)
	for i, at := range p.results {
		c.copy(block(results, i, gathered.unit), slot(at))
	}
	return results
}
