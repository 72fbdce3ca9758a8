package collectives

// alltoallScattered has each rank send to the one i ahead and receive from the
// one i behind, for a batch of i at a time, so that no rank is everyone's first.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.3.
// Needs: nothing. In place, it takes a copy of the buffer.
// Cost: (p-1)·(α + nβ).
func alltoallScattered(c *Call, send, recv []byte) {
	n := len(send) / c.size
	from, to := blocks{buf: c.copyIfInPlace(send, recv), unit: n}, blocks{buf: recv, unit: n}
	exchangeParts(c, from.one, to.one)
}

// exchangeParts is alltoallScattered on parts that may lie anywhere, but not in place.
func exchangeParts(c *Call, send, recv parts) {
	if other := 1 - c.rank; c.size == 2 { // no message can come out of turn
		c.sendDuplex(other, send(other))
		c.copy(recv(c.rank), send(c.rank))
		c.recvWait(other, recv(other))
		return
	}
	c.copy(recv(c.rank), send(c.rank))
	for first := 1; first < c.size; first += batch {
		end := min(first+batch, c.size)
		for i := first; i < end; i++ {
			from := c.behind(i)
			c.recv(from, recv(from))
		}
		for i := first; i < end; i++ {
			to := c.ahead(i)
			c.sendDuplex(to, send(to))
		}
		c.wait()
	}
}
