package collectives

// bcastHierarchical broadcasts once in every subgroup. Where the message has yet
// to reach the leader, that is on the way up, from the member that stands for the
// root. Elsewhere it is on the way down, so that other hosts are served first.
//
// Source: Graham and others, "Cheetah: A Framework for Scalable Hierarchical
// Collective Operations" (2011).
// Needs: subgroups on several levels.
// Cost: a broadcast on each level, and for a root other than 0 up to twice that.
func bcastHierarchical(c *Call, buf []byte, root int) {
	h := c.topology.hierarchy
	fromRoot := func(g *subgroup) {
		if source := h.standsFor(g, root); source > 0 {
			c.Bcast(buf, source)
		}
	}
	fromLeader := func(g *subgroup) {
		if h.standsFor(g, root) <= 0 {
			c.Bcast(buf, 0)
		}
	}
	c.climb(fromRoot, func(g *subgroup) { c.Bcast(buf, h.standsFor(g, root)) }, fromLeader)
}
