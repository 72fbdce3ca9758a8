package collectives

// allgatherTree gathers up a tree of radix k = 64, in which every subtree's
// blocks are adjacent, and broadcasts the whole.
//
// Source: a gather and a broadcast on the tree of Yew, Tzeng and Lawrie (1987).
// Needs: nothing.
// Cost: 2(k-1)·⌈log_k p⌉·α + (1 + (k-1)·⌈log_k p⌉)·p·nβ.
func allgatherTree(c *Call, send []byte, recv blocks) {
	gatherUp(c, c.rootedTree(0, wide), send, func(first, end int) []byte { return recv.run(c.rank+first, c.rank+end) })
	fanOut(c, recv.buf, 0, c.radix(len(recv.buf)))
}
