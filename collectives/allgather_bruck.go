package collectives

// allgatherBruck collects the blocks in scratch, beginning with the rank's own.
// In round i each rank passes all that it has to the one 2^i behind.
//
// Source: Bruck, Ho, Kipnis, Upfal and Weathersby (1997).
// Needs: nothing.
// Cost: ⌈lg p⌉·α + (p-1)·nβ, and one local copy of the whole.
func allgatherBruck(c *Call, send, recv []byte) {
	n, rotated := len(send), c.Scratch(len(recv))
	move(rotated[:n], send)
	for held := 1; held < c.size; held *= 2 {
		bytes := min(held, c.size-held) * n
		c.trade((c.rank-held+c.size)%c.size, rotated[:bytes])
		c.get((c.rank+held)%c.size, rotated[held*n:][:bytes])
	}
	if c.err == nil {
		wrap := (c.size - c.rank) * n
		move(recv[c.rank*n:], rotated[:wrap])
		move(recv[:c.rank*n], rotated[wrap:])
	}
}
