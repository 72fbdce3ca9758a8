package collectives

// allreduceHierarchical reduces to the leaders, level by level, runs an allreduce
// among those at the top, and broadcasts the result.
//
// Source: Graham and others, "Cheetah: A Framework for Scalable Hierarchical
// Collective Operations" (2011).
// Needs: subgroups on several levels.
// Cost: an allreduce at the top, and a reduction and a broadcast on each other
// level. Where a plan is not regular, it is an allgather or a gather of partial results.
func allreduceHierarchical(c *Call, send, recv []byte) {
	c.inSegments(send, func(from, to int) {
		r, result := ascent{c, to - from, send[from:to]}, recv[from:to]
		across := func(g *subgroup) {
			if r.isPlain(g) {
				c.allreduce(r.partials, result)
				return
			}
			gathered := r.slots(g)
			c.allgather(r.partials, gathered)
			c.copy(result, g.plan.apply(c, gathered))
		}
		c.climb(func(g *subgroup) { r.reduce(g, 0) }, across, func(*subgroup) { c.Bcast(result, 0) })
	})
}
