package collectives

// allreduceRabenseifner is a reduce-scatter by recursive halving and then an
// allgather by recursive doubling. In round i, leaves at distance 2^i split the
// segment that both hold: each keeps one half and combines the other's copy of
// it with its own. Within a process that copy is read where it is.
//
// Source: Rabenseifner, "Optimization of Collective Reduction Operations" (2004).
// Needs: nothing.
// Cost: 2⌊lg p⌋·α + (2β + γ)·n·(p-1)/p, and 2α + 2nβ + nγ more unless p is a
// power of two.
func allreduceRabenseifner(c *Call, send, recv []byte) {
	o := newOrder(c.size)
	leaf, operand := o.pairUp(c, send, recv)
	if leaf >= 0 {
		halve(c, operand, recv, c.takeScratch(len(send)/2+c.op.Size), 1, everyLeaf)
	}
	o.unpair(c, recv)
}

const everyLeaf = -1

// halve reduces a segment over the leaves whose distance from the caller's is a multiple of
// distance. The whole segment ends in the result of the one whose higher bits are those of the
// leaf collector, or of them all if that is everyLeaf.
func halve(c *Call, operand, result, inbox []byte, distance, collector int) {
	o := newOrder(c.size)
	if distance == o.leaves {
		c.copy(result, operand)
		return
	}
	leaf := o.leaf(c.rank)
	peer, lower := o.rank(leaf^distance), leaf&distance == 0
	middle := len(result) / max(c.op.Size, 1) / 2 * c.op.Size
	kept, given, mine, theirs := operand[:middle], operand[middle:], result[:middle], result[middle:]
	if !lower {
		kept, given, mine, theirs = given, kept, theirs, mine
	}

	c.sendDuplex(peer, given)
	got := c.borrow(peer, inbox[:len(kept)])
	if lower {
		c.reduce(mine, kept, got)
	} else {
		c.reduce(mine, got, kept)
	}
	c.wait()

	halve(c, mine, mine, inbox, 2*distance, collector)

	if collector == everyLeaf || leaf^distance^collector < distance {
		c.sendDuplex(peer, mine)
	}
	if collector == everyLeaf || leaf^collector < distance {
		c.recv(peer, theirs)
	}
	c.wait()
}
