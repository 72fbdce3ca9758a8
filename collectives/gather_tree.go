package collectives

// gatherTree has each rank of a k-nomial tree send its subtree's blocks to its
// parent as one message. The radix is 64 in an oversubscribed job and otherwise 2.
//
// Source: Chan, Heimlich, Purkayastha and van de Geijn, "Collective
// Communication: Theory, Practice, and Experience" (2007).
// Needs: nothing. Inner ranks, and a root other than 0, take scratch for their subtree.
// Cost: (k-1)·⌈log_k p⌉·α + (p-1)·nβ.
func gatherTree(c *Call, send, recv []byte, root int) {
	n, t := len(send), c.rootedTree(root, c.radix(len(send)))
	subtree := blocks{buf: send, unit: n}
	if t.member == 0 && root == 0 {
		subtree.buf = recv
	} else if t.members() > 1 {
		subtree.buf = c.takeScratch(t.members() * n)
	}
	gatherUp(c, t, send, subtree.run)
	if t.member == 0 {
		c.rotate(recv, subtree.buf, (c.size-root)%c.size*n)
	}
}

// gatherUp collects the blocks of the caller's subtree, and passes them to its parent.
// Subtree returns the place for a run of them, counted from the caller's own.
func gatherUp(c *Call, t tree, send []byte, subtree func(first, end int) []byte) {
	for child, end := range t.children() {
		c.recv(c.ahead(child), subtree(child, end))
	}
	c.copy(subtree(0, 1), send)
	c.wait()
	if t.member > 0 {
		c.sendWait(c.behind(t.toParent()), subtree(0, t.members()))
	}
}
