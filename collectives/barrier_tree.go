package collectives

// barrierTree gathers empty messages up a tree of radix k = 64 and sends them
// back down, so that a leaf parks once.
//
// Source: the combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: nothing.
// Cost: 2(k-1)·log_k(p)·α.
func barrierTree(c *Call) {
	t := newTree(c.rank, c.size, wide)
	for stride := 1; stride < t.span; stride *= wide {
		for i := range t.children(stride) {
			c.recv(c.rank+(i+1)*stride, nil)
		}
	}
	c.wait()
	if c.rank > 0 {
		c.send(t.parent(), nil)
	}
	bcastTree(c, nil, 0)
}
