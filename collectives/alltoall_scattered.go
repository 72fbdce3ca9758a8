package collectives

import "github.com/mpigo/mpigo/internal/memory"

// alltoallScattered has each rank send to the one i ahead and receive from the
// one i behind, for a window of i at a time, so that no rank is everyone's first.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.3.
// Needs: nothing. In place, it takes a copy of the buffer.
// Cost: (p-1)·(α + nβ).
func alltoallScattered(c *Call, send, recv []byte) {
	n := len(send) / c.size
	if memory.Same(send, recv) {
		send = c.Scratch(len(recv))
		move(send, recv)
	}
	move(block(recv, c.rank, n), block(send, c.rank, n))
	for first := 1; first < c.size; first += window {
		end := min(first+window, c.size)
		for i := first; i < end; i++ {
			from := (c.rank - i + c.size) % c.size
			c.recv(from, block(recv, from, n))
		}
		for i := first; i < end; i++ {
			to := (c.rank + i) % c.size
			c.trade(to, block(send, to, n))
		}
		c.wait()
	}
}
