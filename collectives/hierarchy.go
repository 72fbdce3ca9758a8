package collectives

import "slices"

// A Hierarchy is a communicator's subgroups as a tree, which the ranks of a
// process share. Subgroups of one are left out.
type Hierarchy struct {
	top  *subgroup
	home []*subgroup // the lowest that holds each rank
	// sorted lists the ranks so that those below any subgroup are adjacent, and
	// position is its inverse. Both are nil if that is the order of their ranks.
	sorted, position []int
	// partials is the most vectors that a subgroup which is not regular brings
	// together in an ordered reduction.
	partials int
}

type subgroup struct {
	ranks  []int       // in rising order; the first leads
	led    []*subgroup // by member: the one just below, or nil if it stands for itself alone
	parent *subgroup
	starts []int // where the ranks that each member stands for are in sorted, and then their end
	plan   plan
}

// NewHierarchy returns the tree of a communicator of size ranks. It takes the
// subgroups from the lowest level up, each in rising order, where only the lowest
// member of one is in a later one. The result is nil if all ranks form a single one.
func NewHierarchy(size int, subgroups [][]int) *Hierarchy {
	h := &Hierarchy{home: make([]*subgroup, size), position: make([]int, size)}
	highest := make([]*subgroup, size)
	for _, ranks := range subgroups {
		if len(ranks) == 1 {
			continue
		}
		g := &subgroup{ranks: ranks, led: make([]*subgroup, len(ranks))}
		for i, rank := range ranks {
			g.led[i] = highest[rank]
			if g.led[i] == nil {
				h.home[rank] = g
			} else {
				g.led[i].parent = g
			}
		}
		highest[ranks[0]] = g
	}
	h.top = highest[0]
	if h.top == nil || len(h.top.ranks) == size {
		return nil
	}
	h.arrange(h.top, newOrder(size))
	if slices.IsSorted(h.sorted) {
		h.sorted, h.position = nil, nil
	}
	return h
}

// arrange appends the ranks below g to h.sorted, and plans its reductions. It
// returns the branches of o whose results g's leader passes on.
func (h *Hierarchy) arrange(g *subgroup, o order) []branch {
	byMember := make([][]branch, len(g.ranks))
	for i, rank := range g.ranks {
		g.starts = append(g.starts, len(h.sorted))
		if g.led[i] != nil {
			byMember[i] = h.arrange(g.led[i], o)
			continue
		}
		h.position[rank], h.sorted = len(h.sorted), append(h.sorted, rank)
		byMember[i] = []branch{o.branch(rank)}
	}
	g.starts = append(g.starts, len(h.sorted))
	var results []branch
	g.plan, results = newPlan(byMember)
	if !g.plan.regular {
		h.partials = max(h.partials, g.plan.slots())
	}
	return results
}

// standsFor returns the member of g that stands for rank, or -1 if none does.
func (h *Hierarchy) standsFor(g *subgroup, rank int) int {
	if h.position != nil {
		rank = h.position[rank]
	}
	if after, _ := slices.BinarySearch(g.starts, rank+1); after < len(g.starts) {
		return after - 1
	}
	return -1
}

// climb takes the caller up through its subgroups and down again, and runs a
// step among the members of each: up and down below the top, and across there.
// Any of them may be nil.
func (c *Call) climb(up, across, down func(g *subgroup)) {
	c.climbFrom(c.topology.hierarchy.home[c.topology.rank], up, across, down)
}

func (c *Call) climbFrom(g *subgroup, up, across, down func(g *subgroup)) {
	among := func(step func(*subgroup)) {
		if step != nil {
			c.Among(g.ranks, func() { step(g) })
		}
	}
	if g.parent == nil {
		among(across)
		return
	}
	among(up)
	if g.ranks[0] == c.topology.rank {
		c.climbFrom(g.parent, up, across, down)
	}
	among(down)
}
