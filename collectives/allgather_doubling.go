package collectives

// allgatherDoubling has leaves at distance 2^i exchange all that they hold in
// round i. Unless p is a power of two, some leaves are pairs of ranks.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.1.
// Needs: nothing.
// Cost: ⌊lg p⌋·α + (p-1)·nβ, and 2α + (p+1)·nβ more unless p is a power of two.
func allgatherDoubling(c *Call, send []byte, recv blocks) {
	o := newOrder(c.size)
	leaf := o.leaf(c.rank)
	if c.rank != o.rank(leaf) {
		c.sendWait(c.rank-1, send)
		o.unpair(c, recv.buf)
		return
	}
	c.copy(recv.one(c.rank), send)
	if leaf < o.extra {
		c.recvWait(c.rank+1, recv.one(c.rank+1))
	}
	for distance := 1; distance < o.leaves; distance *= 2 {
		mine := leaf &^ (distance - 1)
		theirs, peer := mine^distance, o.rank(leaf^distance)
		c.sendRecv(peer, recv.run(o.rank(mine), o.rank(mine+distance)), peer, recv.run(o.rank(theirs), o.rank(theirs+distance)))
	}
	o.unpair(c, recv.buf)
}
