package collectives

// alltoallBruck numbers each block by the distance that it has to go. In round i
// the blocks whose number has bit i set move 2^i ahead, in one message.
//
// Source: Bruck, Ho, Kipnis, Upfal and Weathersby (1997).
// Needs: nothing. It takes scratch for twice the buffer.
// Cost: ⌈lg p⌉·(α + nβ·p/2), and about lg p local copies of the buffer.
func alltoallBruck(c *Call, send, recv []byte) {
	n := len(send) / c.size
	held, outbox, inbox := c.takeScratch(len(send)), c.takeScratch(len(send)/2), c.takeScratch(len(send)/2)
	c.rotate(held, send, c.rank*n)
	for distance := 1; distance < c.size; distance *= 2 {
		moving := (c.size/(2*distance)*distance + max(c.size%(2*distance)-distance, 0)) * n
		c.apply(packOddRuns, outbox, held, distance*n)
		c.sendRecv(c.ahead(distance), outbox[:moving], c.behind(distance), inbox[:moving])
		c.apply(unpackOddRuns, held, inbox, distance*n)
	}
	// The blocks are from the caller down to rank 0, and then from the last rank down.
	split := (c.rank + 1) * n
	c.apply(reverseBlocks, recv[:split], held[:split], n)
	c.apply(reverseBlocks, recv[split:], held[split:], n)
}

// packOddRuns copies the second, fourth and so on run of n bytes in src to the
// start of dst. The last may be short.
func packOddRuns(dst, src []byte, n int) {
	for at := n; at < len(src); at += 2 * n {
		dst = dst[copy(dst, src[at:min(at+n, len(src))]):]
	}
}

// unpackOddRuns is the inverse of packOddRuns.
func unpackOddRuns(dst, src []byte, n int) {
	for at := n; at < len(dst); at += 2 * n {
		src = src[copy(dst[at:min(at+n, len(dst))], src):]
	}
}

// reverseBlocks copies the blocks of n bytes in src to dst, the last first.
func reverseBlocks(dst, src []byte, n int) {
	for at := 0; at < len(src); at += n {
		copy(dst[len(dst)-at-n:], src[at:at+n])
	}
}
