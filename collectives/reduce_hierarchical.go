package collectives

// reduceHierarchical reduces to the leaders, level by level, and at the top to
// the one that stands for the root, which passes the result on.
//
// Source: Graham and others, "Cheetah: A Framework for Scalable Hierarchical
// Collective Operations" (2011).
// Needs: subgroups on several levels.
// Cost: a reduction on each level, and α + nβ more unless the root is at the top.
// Where a plan is not regular, the reduction is a gather of partial results.
func reduceHierarchical(c *Call, send, recv []byte, root int) {
	h := c.topology.hierarchy
	collector := h.standsFor(h.top, root)
	c.inSegments(send, func(from, to int) {
		partials := send[from:to]
		up := func(g *subgroup) { partials = g.reduce(c, partials, to-from, 0) }
		c.climb(up, func(g *subgroup) { partials = g.reduce(c, partials, to-from, collector) }, nil)
		switch holder := h.top.ranks[collector]; {
		case holder == root && c.rank == root:
			c.copy(recv[from:to], partials)
		case c.rank == holder:
			c.sendWait(root, partials)
		case c.rank == root:
			c.recvWait(holder, recv[from:to])
		}
	})
}

// isPlain reports whether g can run an ordinary reduction.
func (g *subgroup) isPlain(c *Call) bool { return c.op.Freedom == Unordered || g.plan.regular }

// reduce combines the partial results, of n bytes each, that the members of g have for the ranks
// that they stand for. It returns those for all ranks below g on one member, and nil on the others.
func (g *subgroup) reduce(c *Call, partials []byte, n, member int) (results []byte) {
	switch {
	case g.isPlain(c):
		if c.rank == member {
			results = c.takeScratch(n)
		}
		c.reduceTo(partials, results, member)
	case c.rank == member:
		gathered := g.plan.takeSlots(c, n)
		gatherParts(c, partials, gathered.one, member)
		results = g.plan.apply(c, gathered)
	default:
		gatherParts(c, partials, nil, member)
	}
	return results
}

// maxScratch bounds the partial results that a leader holds at once.
const maxScratch = 4 * mib

// inSegments calls reduce for consecutive runs of whole elements of vector, and at least once.
func (c *Call) inSegments(vector []byte, reduce func(from, to int)) {
	length, used := len(vector), c.used
	if partials := c.topology.hierarchy.partials; partials > 0 && c.op.Freedom != Unordered && c.op.Size > 0 {
		length = max(maxScratch/partials/c.op.Size, 1) * c.op.Size
	}
	for from := 0; ; from += length {
		to := min(from+length, len(vector))
		reduce(from, to)
		if to == len(vector) {
			return
		}
		c.used = used
	}
}
