package collectives

// allreduceCombining has each combiner reduce the operands of its node where they
// are, into the receive buffers of its contributions.
//
// Source: the software combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: all ranks in one process, and a blocking call.
// Cost: that of Call.combine, with nγ for a merge and nβ for a copy.
func allreduceCombining(c *Call, send, recv []byte) {
	c.combine(send, recv, func(all []*Contribution, pairs int) []byte {
		order{len(all) - pairs, pairs}.fold(func(l, r int) {
			left := all[l]
			c.op.Apply(left.out, left.in, all[r].in)
			left.in = left.out
		})
		return all[0].in
	})
}
