package collectives

import "github.com/mpigo/mpigo/internal/memory"

// allreduceDoubling has leaves at distance 2^i exchange and combine their whole
// vectors in round i. Within a process a long vector is read where it is,
// unless the result is about to overwrite the rank's own.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.5.
// Needs: nothing.
// Cost: ⌊lg p⌋·(α + nβ + nγ), and 2α + 2nβ + nγ more unless p is a power of two.
func allreduceDoubling(c *Call, send, recv []byte) {
	if c.size == 1 {
		c.copy(recv, send)
		return
	}
	o, leaf, operand := newOrder(c.size), c.rank, send
	if o.extra > 0 {
		leaf, operand = o.pairUp(c, send, recv)
	}
	if leaf >= 0 {
		inbox := c.takeScratch(len(recv))
		for distance := 1; distance < o.leaves; distance *= 2 {
			peer, left, right := o.rank(leaf^distance), operand, inbox
			borrows := len(recv) > maxCopied && !memory.Same(operand, recv) // the send must end before recv changes
			if borrows {
				c.sendDuplex(peer, operand)
				right = c.borrow(peer, inbox)
			} else {
				c.sendRecv(peer, operand, peer, inbox)
			}
			if leaf&distance != 0 {
				left, right = right, left
			}
			c.reduce(recv, left, right)
			if borrows {
				c.wait()
			}
			operand = recv
		}
	}
	if o.extra > 0 {
		o.unpair(c, recv)
	}
}
