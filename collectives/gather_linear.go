package collectives

// gatherLinear has every rank send straight to its block at the root.
//
// Needs: nothing.
// Cost: (p-1)·(α + nβ).
func gatherLinear(c *Call, send, recv []byte, root int) {
	if c.rank != root {
		c.send(root, send)
		c.wait()
		return
	}
	n := len(send)
	for from := range c.size {
		if from != root {
			c.recv(from, block(recv, from, n))
		}
		if c.active == window {
			c.wait()
		}
	}
	move(block(recv, root, n), send)
	c.wait()
}
