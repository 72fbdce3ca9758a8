package collectives

// reduceScatterPairwise has every rank send every other its block, and reduce
// the p blocks that it then holds.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.4, with the operator
// applied last so that the operands keep their order.
// Needs: nothing. It takes scratch for the whole vector.
// Cost: (p-1)·(α + nβ + nγ).
func reduceScatterPairwise(c *Call, send, recv []byte) {
	n := len(recv)
	from, operands := blocks{buf: send, unit: n}, blocks{buf: c.takeScratch(len(send)), unit: n}
	exchangeParts(c, from.one, operands.one)
	newOrder(c.size).fold(func(left, right int) {
		c.reduce(operands.one(left), operands.one(left), operands.one(right))
	})
	c.copy(recv, operands.one(0))
}
