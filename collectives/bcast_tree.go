package collectives

// bcastTree and bcastBinomial pass the message down a k-nomial tree, the
// largest subtree first, with k = 64 and k = 2.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.2, for k = 2.
// Needs: nothing.
// Cost: (k-1)·⌈log_k p⌉·(α + nβ).
func bcastTree(c *Call, buf []byte, root int) { fanOut(c, buf, root, wide) }

func bcastBinomial(c *Call, buf []byte, root int) { fanOut(c, buf, root, 2) }

// fanOut passes buf down the tree of a radix.
func fanOut(c *Call, buf []byte, root, radix int) {
	t := c.rootedTree(root, radix)
	if t.member > 0 {
		c.recvWait(c.behind(t.toParent()), buf)
	}
	sendDown(c, t, buf)
}

// sendDown sends buf to the caller's children in t.
func sendDown(c *Call, t tree, buf []byte) {
	for child := range t.children() {
		c.send(c.ahead(child), buf)
	}
	c.wait()
}
