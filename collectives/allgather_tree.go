package collectives

// allgatherTree gathers up a tree of radix k = 64, in which every subtree's
// blocks are adjacent, and broadcasts the whole.
//
// Source: a gather and a broadcast on the tree of Yew, Tzeng and Lawrie (1987).
// Needs: nothing.
// Cost: 2(k-1)·⌈log_k p⌉·α + (1 + (k-1)·⌈log_k p⌉)·p·nβ.
func allgatherTree(c *Call, send []byte, recv blocks) {
	t := newTree(c.rank, c.size, wide)
	subtree := func(rank, span int) []byte { return recv.run(rank, min(rank+span, c.size)) }
	for stride := 1; stride < t.span; stride *= wide {
		for i := range t.children(stride) {
			child := c.rank + (i+1)*stride
			c.recv(child, subtree(child, stride))
		}
	}
	c.copy(recv.one(c.rank), send)
	c.wait()
	if c.rank > 0 {
		c.send(t.parent(), subtree(c.rank, t.span))
		c.wait()
	}
	fanOut(c, recv.buf, 0, c.radix(len(recv.buf)))
}
