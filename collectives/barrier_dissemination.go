package collectives

// barrierDissemination has each rank signal the one 2^i ahead in round i.
//
// Source: Hensgen, Finkel and Manber (1988).
// Needs: nothing.
// Cost: ⌈lg p⌉·α.
func barrierDissemination(c *Call) {
	for distance := 1; distance < c.size; distance *= 2 {
		c.sendRecv(c.ahead(distance), nil, c.behind(distance), nil)
	}
}
