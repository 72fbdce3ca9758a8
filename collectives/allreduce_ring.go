package collectives

// allreduceRing cuts the vector into p chunks. Each goes round the ring once to
// collect every rank's operand, and once more to give every rank the result.
// Every chunk starts at another rank, so the operands are not in rank order.
//
// Source: Patarasuk and Yuan, "Bandwidth Optimal All-reduce Algorithms for
// Clusters of Workstations" (2009).
// Needs: an operator that commutes.
// Cost: 2(p-1)·α + (2β + γ)·n·(p-1)/p, for any p.
func allreduceRing(c *Call, send, recv []byte) {
	operands, results := divide(send, c.size, c.op.Size), divide(recv, c.size, c.op.Size)
	right, left := c.ahead(1), c.behind(1)
	inbox, outgoing := c.takeScratch(results.unit), operands.one(left)
	for step := 1; step < c.size; step++ {
		chunk := (left - step + c.size) % c.size
		c.sendDuplex(right, outgoing)
		outgoing = results.one(chunk)
		got := c.borrow(left, inbox[:len(outgoing)])
		c.reduce(outgoing, got, operands.one(chunk))
		c.wait()
	}
	ringParts(c, outgoing, results.one)
}
