package collectives

// reduceRabenseifner is allreduceRabenseifner's reduce-scatter, and then a gather
// up a binomial tree to the root's leaf.
//
// Source: Rabenseifner, "Optimization of Collective Reduction Operations" (2004).
// Needs: nothing. It takes scratch for one and a half vectors.
// Cost: 2⌊lg p⌋·α + (2β + γ)·n·(p-1)/p. Unless p is a power of two, α + nβ + nγ
// more, and α + nβ again if the root is the upper rank of a pair.
func reduceRabenseifner(c *Call, send, recv []byte, root int) {
	o := newOrder(c.size)
	if c.rank != o.rank(o.leaf(c.rank)) {
		c.sendWait(c.rank-1, send)
		if c.rank == root {
			c.recvWait(c.rank-1, recv)
		}
		return
	}
	if c.rank != root {
		recv = c.takeScratch(len(send))
	}
	leaf, operand := o.pairUp(c, send, recv)
	halve(c, operand, recv, c.takeScratch(len(send)/2+c.op.Size), 1, o.leaf(root))
	if leaf == o.leaf(root) && c.rank != root {
		c.sendWait(root, recv)
	}
}
