package collectives

// allgatherBruck collects the blocks in scratch, beginning with the rank's own.
// In round i each rank passes all that it has to the one 2^i behind.
//
// Source: Bruck, Ho, Kipnis, Upfal and Weathersby (1997).
// Needs: nothing.
// Cost: ⌈lg p⌉·α + (p-1)·nβ, and one local copy of the whole.
func allgatherBruck(c *Call, send []byte, recv blocks) {
	rotated := c.takeScratch(len(recv.buf))
	// offset returns where the i'th block after the rank's own starts in rotated.
	offset := func(i int) int {
		return (c.rank+i)/c.size*len(rotated) + recv.offset(c.ahead(i)) - recv.offset(c.rank)
	}
	c.copy(rotated[:len(send)], send)
	for held := 1; held < c.size; held *= 2 {
		count := min(held, c.size-held)
		c.sendRecv(c.behind(held), rotated[:offset(count)], c.ahead(held), rotated[offset(held):offset(held+count)])
	}
	c.rotate(recv.buf, rotated, offset(c.size-c.rank))
}
