package collectives

// scatterTree has each rank of a k-nomial tree get its subtree's blocks from its
// parent as one message. The radix is 64 in an oversubscribed job and otherwise 2.
//
// Source: Chan, Heimlich, Purkayastha and van de Geijn, "Collective
// Communication: Theory, Practice, and Experience" (2007).
// Needs: nothing. Inner ranks, and a root other than 0, take scratch for their subtree.
// Cost: (k-1)·⌈log_k p⌉·α + (p-1)·nβ.
func scatterTree(c *Call, send, recv []byte, root int) {
	n, t := len(recv), c.rootedTree(root, c.radix(len(recv)))
	subtree := blocks{buf: recv, unit: n}
	if t.member == 0 && root == 0 {
		subtree.buf = send
	} else if t.members() > 1 {
		subtree.buf = c.takeScratch(t.members() * n)
	}
	if t.member > 0 {
		c.recvWait(c.behind(t.toParent()), subtree.buf)
	} else {
		c.rotate(subtree.buf, send, root*n)
	}
	scatterDown(c, t, subtree)
	c.copy(recv, subtree.one(0))
}

// scatterDown gives each child its run of the blocks of the caller's subtree, the
// longest first.
func scatterDown(c *Call, t tree, subtree blocks) {
	for child, end := range t.children() {
		c.send(c.ahead(child), subtree.run(child, end))
	}
	c.wait()
}
