package collectives

// maxPacked is the mean length of parts up to which copying them costs less
// than a message for each.
const maxPacked = 8 * kib

// allgatherv is any allgather on a packed copy of short parts, and the ring
// straight on long ones.
//
// Needs: nothing.
// Cost: the allgather's, and for short parts one local copy of the whole.
func allgatherv(c *Call, send []byte, recv [][]byte) {
	total := 0
	c.starts = append(c.starts[:0], 0)
	for _, part := range recv {
		total += len(part)
		c.starts = append(c.starts, total)
	}
	if total/c.size > maxPacked {
		ringParts(c, send, partsOf(recv))
		return
	}
	packed := blocks{c.takeScratch(total), 1, c.starts}
	c.allgather(send, packed)
	for rank, part := range recv {
		if rank != c.rank {
			c.copy(part, packed.one(rank))
		}
	}
	c.copy(recv[c.rank], send)
}
