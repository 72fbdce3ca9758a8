package collectives

// bcastScatterDoubling scatters the message by recursive halving, and puts it together
// again on every leaf by recursive doubling. The longest pieces go the shortest distance.
// Ranks are counted from the root. No rank is sent a piece that it has, so the root's
// buffer is only read.
//
// Source: Barnett and others (1994), with the allgather of Thakur, Rabenseifner and
// Gropp (2005), section 4.1.
// Needs: nothing.
// Cost: 2⌊lg p⌋·α + 2nβ·(p-1)/p, and α + nβ more unless p is a power of two.
func bcastScatterDoubling(c *Call, buf []byte, root int) {
	o, member := newOrder(c.size), c.behind(root)
	leaf := o.leaf(member)
	if member != o.rank(leaf) {
		c.recvWait(c.behind(1), buf)
		return
	}
	bcastHalves(c, buf, root, leaf, 1)
	if leaf < o.extra {
		c.sendWait(c.ahead(1), buf)
	}
}

// bcastHalves broadcasts a segment among the leaves whose distance from the
// caller's is a multiple of distance. The lowest of them has it.
func bcastHalves(c *Call, segment []byte, root, leaf, distance int) {
	o := newOrder(c.size)
	if distance == o.leaves {
		return
	}
	peer := (root + o.rank(leaf^distance)) % c.size
	mine, theirs := segment[:len(segment)/2], segment[len(segment)/2:]
	if leaf&distance != 0 {
		mine, theirs = theirs, mine
	}
	hasAll, peerHasAll := leaf < distance, leaf^distance < distance
	if hasAll {
		c.sendWait(peer, theirs)
	} else if peerHasAll {
		c.recvWait(peer, mine)
	}

	bcastHalves(c, mine, root, leaf, 2*distance)

	if !peerHasAll {
		c.sendDuplex(peer, mine)
	}
	if !hasAll {
		c.recv(peer, theirs)
	}
	c.wait()
}
