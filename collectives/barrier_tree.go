package collectives

// barrierTree gathers empty messages up a tree of radix k = 64 and sends them
// back down, so that a leaf parks once.
//
// Source: the combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: nothing.
// Cost: 2(k-1)·log_k(p)·α.
func barrierTree(c *Call) {
	gatherUp(c, c.rootedTree(0, wide), nil, func(_, _ int) []byte { return nil })
	bcastTree(c, nil, 0)
}
