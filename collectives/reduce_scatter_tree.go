package collectives

// reduceScatterTree reduces the whole vector to rank 0 and scatters it.
//
// Source: the definition.
// Needs: nothing. Inner ranks take scratch for the whole vector.
// Cost: that of Reduce for p·n bytes, and of Scatter for n.
func reduceScatterTree(c *Call, send, recv []byte) {
	var whole []byte
	if c.rank == 0 {
		whole = c.takeScratch(len(send))
	}
	c.reduceTo(send, whole, 0)
	c.scatter(whole, recv, 0)
}
