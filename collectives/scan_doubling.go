package collectives

// scanDoubling has each rank hold, after round i, the reduction of the 2^(i+1)
// ranks that end with itself: it sends what it holds to the rank 2^i ahead. An
// exclusive scan keeps a second result that leaves the rank's own operand out.
//
// Source: Hillis and Steele, "Data Parallel Algorithms" (1986).
// Needs: nothing.
// Cost: ⌈lg p⌉·(α + nβ + nγ), with twice the γ if it is exclusive.
func scanDoubling(c *Call, send, recv []byte, exclusive bool) {
	held, inclusive, inbox := send, recv, c.takeScratch(len(send))
	if exclusive {
		inclusive = c.takeScratch(len(send))
	}
	for distance := 1; distance < c.size; distance *= 2 {
		if c.rank+distance < c.size {
			c.send(c.rank+distance, held)
		}
		if c.rank < distance {
			continue
		}
		c.recvWait(c.rank-distance, inbox)
		if !exclusive || c.rank+2*distance < c.size {
			c.reduce(inclusive, inbox, held)
			held = inclusive
		}
		if exclusive && distance == 1 {
			c.copy(recv, inbox)
		} else if exclusive {
			c.reduce(recv, inbox, recv)
		}
	}
	c.wait()
	switch {
	case c.rank > 0:
	case exclusive:
		c.apply(func(dst, _ []byte, _ int) { clear(dst) }, recv, nil, 0)
	default:
		c.copy(recv, send)
	}
}
