package collectives

// scatterLinear has the root send every rank its block. Ranks in the root's
// process copy a long one straight from its buffer.
//
// Source: the definition.
// Needs: nothing.
// Cost: (p-1)·(α + nβ).
func scatterLinear(c *Call, send, recv []byte, root int) {
	scatterParts(c, func(rank int) []byte { return block(send, rank, len(recv)) }, recv, root)
}

// scatterParts is scatterLinear on parts that may lie anywhere.
func scatterParts(c *Call, send parts, recv []byte, root int) {
	if c.rank != root {
		c.recvWait(root, recv)
		return
	}
	for to := range c.size {
		if to != root {
			c.send(to, send(to))
		}
		if c.pending >= batch {
			c.wait()
		}
	}
	c.copy(recv, send(root))
	c.wait()
}
