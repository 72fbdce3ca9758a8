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
		partials, result := send[from:to], recv[from:to]
		up := func(g *subgroup) { partials = g.reduce(c, partials, to-from, 0) }
		across := func(g *subgroup) {
			if g.isPlain(c) {
				c.allreduce(partials, result)
				return
			}
			gathered := g.plan.takeSlots(c, to-from)
			c.allgather(partials, gathered)
			c.copy(result, g.plan.apply(c, gathered))
		}
		c.climb(up, across, func(*subgroup) { c.Bcast(result, 0) })
	})
}
