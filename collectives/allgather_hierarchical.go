package collectives

// allgatherHierarchical gathers to the leaders, runs an allgather among those at
// the top, and broadcasts the whole. On the way up the blocks are in the
// hierarchy's order, in which every leader's are adjacent.
//
// Source: Graham and others, "Cheetah: A Framework for Scalable Hierarchical
// Collective Operations" (2011).
// Needs: subgroups on several levels, and blocks of one length.
// Cost: an allgather at the top, and a gather and a broadcast of p·n bytes on
// each other level. Ranks that are dealt out of order cost a local copy of the whole.
func allgatherHierarchical(c *Call, send []byte, recv blocks) {
	h, n, held := c.topology.hierarchy, len(send), send
	// below returns a buffer for the blocks of the ranks below g.
	below := func(g *subgroup) blocks {
		buf := recv.run(g.starts[0], g.starts[len(g.ranks)])
		if h.sorted != nil {
			buf = c.takeScratch(len(buf))
		}
		return blocks{buf, n, g.starts}
	}
	up := func(g *subgroup) {
		var all blocks
		if c.rank == 0 {
			all = below(g)
		}
		gatherParts(c, held, all.one, 0)
		held = all.buf
	}
	across := func(g *subgroup) {
		all := below(g)
		c.allgather(held, all)
		for i, rank := range h.sorted {
			c.copy(recv.one(rank), block(all.buf, i, n))
		}
	}
	c.climb(up, across, func(*subgroup) { c.Bcast(recv.buf, 0) })
}
