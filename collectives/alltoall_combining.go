package collectives

// alltoallCombining has all ranks lend their buffers to one combining node, whose
// combiner transposes them.
//
// Source: flat combining; Hendler, Incze, Shavit and Tzafrir (2010).
// Needs: all ranks in one process, and a blocking call. In place, it takes a copy
// of the buffer.
// Cost: p² copies of n bytes on one core. Each rank sends one message and parks
// at most once.
func alltoallCombining(c *Call, send, recv []byte) {
	n := len(send) / c.size
	c.own = Contribution{Count: c.size, Index: c.rank, Policy: Yield}
	all := c.contribute(c.copyIfInPlace(send, recv), recv)
	for to, receiver := range all {
		for from, sender := range all {
			move(block(receiver.out, from, n), block(sender.in, to, n))
		}
	}
	c.dismiss()
}
