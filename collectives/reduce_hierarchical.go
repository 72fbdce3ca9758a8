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
		r := ascent{c, to - from, send[from:to]}
		c.climb(func(g *subgroup) { r.reduce(g, 0) }, func(g *subgroup) { r.reduce(g, collector) }, nil)
		switch holder := h.top.ranks[collector]; {
		case holder == root && c.rank == root:
			c.copy(recv[from:to], r.partials)
		case c.rank == holder:
			c.send(root, r.partials)
			c.wait()
		case c.rank == root:
			c.recvWait(holder, recv[from:to])
		}
	})
}

// An ascent is one rank's way up the hierarchy in a reduction of n bytes.
type ascent struct {
	call     *Call
	n        int
	partials []byte // the results for the ranks that it stands for so far
}

// isPlain reports whether g can run an ordinary reduction.
func (r *ascent) isPlain(g *subgroup) bool { return r.call.op.Freedom == Unordered || g.plan.regular }

// slots returns scratch for the partial results of the members of g.
func (r *ascent) slots(g *subgroup) blocks {
	return blocks{r.call.takeScratch(g.plan.slots() * r.n), r.n, g.plan.starts}
}

// reduce leaves one member of g with the partial results for all below it.
func (r *ascent) reduce(g *subgroup, member int) {
	c := r.call
	switch {
	case r.isPlain(g):
		var result []byte
		if c.rank == member {
			result = c.takeScratch(r.n)
		}
		c.reduceTo(r.partials, result, member)
		r.partials = result
	case c.rank == member:
		gathered := r.slots(g)
		gatherParts(c, r.partials, gathered.one, member)
		r.partials = g.plan.apply(c, gathered)
	default:
		gatherParts(c, r.partials, nil, member)
	}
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
