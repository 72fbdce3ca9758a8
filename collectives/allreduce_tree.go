package collectives

// allreduceTree is reduceTree to rank 0, and then a broadcast down the same tree.
//
// Needs: nothing.
// Cost: (k-1)·⌈log_k p⌉·(2α + 2nβ + nγ).
func allreduceTree(c *Call, send, recv []byte) {
	result := fanIn(c, send, recv)
	if c.rank == 0 {
		c.copy(recv, result)
	}
	fanOut(c, recv, 0, c.radix(len(send)))
}
