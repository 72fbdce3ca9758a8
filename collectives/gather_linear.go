package collectives

// gatherLinear has every rank send straight to its block at the root.
//
// Source: the definition.
// Needs: nothing.
// Cost: (p-1)·(α + nβ).
func gatherLinear(c *Call, send, recv []byte, root int) {
	gatherParts(c, send, func(rank int) []byte { return block(recv, rank, len(send)) }, root)
}

// gatherParts is gatherLinear on parts that may lie anywhere.
func gatherParts(c *Call, send []byte, recv parts, root int) {
	if c.rank != root {
		c.sendWait(root, send)
		return
	}
	for from := range c.size {
		if from != root {
			c.recv(from, recv(from))
		}
		if c.pending >= batch {
			c.wait()
		}
	}
	c.copy(recv(root), send)
	c.wait()
}
