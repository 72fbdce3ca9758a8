package collectives

// barrierCombining climbs the combining tree with empty contributions.
//
// Source: the software combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: all ranks in one process, and a blocking call.
// Cost: that of Call.combine.
func barrierCombining(c *Call) {
	c.combine(nil, nil, func([]*Contribution, int) []byte { return nil })
}
