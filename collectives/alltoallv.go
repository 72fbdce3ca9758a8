package collectives

// alltoallv is alltoallScattered on parts. It may change the list send.
//
// Needs: nothing. In place, it takes a copy of the parts.
// Cost: (p-1)·(α + nβ).
func alltoallv(c *Call, send, recv [][]byte) {
	for rank := range send {
		if rank != c.rank {
			send[rank] = c.copyIfInPlace(send[rank], recv[rank])
		}
	}
	exchangeParts(c, partsOf(send), partsOf(recv))
}
