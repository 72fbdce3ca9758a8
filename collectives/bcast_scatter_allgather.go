package collectives

// bcastScatterAllgather cuts the message into p chunks, scatters them down a
// binomial tree and passes them round a ring. Ranks and chunks are counted from
// the root. No rank is sent a chunk that it has, so the root's buffer is only read.
//
// Source: Barnett and others (1994), as in Thakur, Rabenseifner and Gropp
// (2005), section 4.2.
// Needs: nothing.
// Cost: (⌈lg p⌉ + p-1)·α + 2nβ·(p-1)/p.
func bcastScatterAllgather(c *Call, buf []byte, root int) {
	chunks, t := divide(buf, c.size, 1), c.rootedTree(root, 2)
	own := chunks.run(t.member, t.member+t.span)
	if t.member > 0 {
		c.recvWait(c.behind(t.toParent()), own)
	}
	scatterDown(c, t, blocks{buf: own, unit: chunks.unit})

	right, left := c.ahead(1), c.behind(1)
	next := newTree((t.member+1)%c.size, c.size, 2)
	for step := range c.size - 1 {
		outgoing := (t.member - step + c.size) % c.size
		if !next.holds(outgoing) {
			c.sendDuplex(right, chunks.one(outgoing))
		}
		if incoming := (outgoing - 1 + c.size) % c.size; !t.holds(incoming) {
			c.recv(left, chunks.one(incoming))
		}
		c.wait()
	}
}
