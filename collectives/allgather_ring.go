package collectives

// allgatherRing has each rank pass on, p-1 times, the block that it got last.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.1.
// Needs: nothing.
// Cost: (p-1)·(α + nβ).
func allgatherRing(c *Call, send []byte, recv blocks) { ringParts(c, send, recv.one) }

// ringParts is allgatherRing on parts that may lie anywhere.
func ringParts(c *Call, send []byte, recv parts) {
	right, left := c.ahead(1), c.behind(1)
	if c.size == 1 {
		c.copy(recv(0), send)
	}
	outgoing := send
	for step := 1; step < c.size; step++ {
		incoming := recv(c.behind(step))
		c.sendDuplex(right, outgoing)
		if step == 1 {
			// While the neighbour's message is on its way.
			c.copy(recv(c.rank), send)
		}
		c.recvWait(left, incoming)
		outgoing = incoming
	}
}
