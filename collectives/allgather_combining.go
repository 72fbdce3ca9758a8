package collectives

// allgatherCombining has each combiner collect the blocks of its node in the
// receive buffer of the lowest rank.
//
// Source: the software combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: all ranks in one process, and a blocking call.
// Cost: that of Call.combine, with up to p·nβ for a merge or a copy.
func allgatherCombining(c *Call, send []byte, recv blocks) {
	c.combine(send, recv.buf, func(all []*Contribution, _ int) []byte {
		whole := all[0].out
		start := recv.offset(all[0].Home)
		end := start
		for _, one := range all {
			move(whole[end:][:len(one.in)], one.in)
			end += len(one.in)
		}
		return whole[start:end]
	})
}
