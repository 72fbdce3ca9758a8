package collectives

// alltoallPairwise has the ranks swap blocks in pairs, one partner a round, so
// that each link carries one message at a time. In round i the partners' ranks
// add up to i modulo p, or for a power of two differ in the bits of i.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.3.
// Needs: nothing. In place, it takes a copy of one block.
// Cost: (p-1)·(α + nβ), and a round more unless p is a power of two.
func alltoallPairwise(c *Call, send, recv []byte) {
	n, used := len(send)/c.size, c.used
	for round := range c.size {
		partner := (round - c.rank + c.size) % c.size
		if c.size&(c.size-1) == 0 {
			partner = round ^ c.rank
		}
		outgoing, incoming := block(send, partner, n), block(recv, partner, n)
		if partner == c.rank {
			c.copy(incoming, outgoing)
			continue
		}
		c.sendRecv(partner, c.copyIfInPlace(outgoing, incoming), partner, incoming)
		c.used = used
	}
}
