package collectives

import "github.com/mpigo/mpigo/internal/memory"

// takeScratch returns n bytes, aligned for any type, that last until Reset.
//
// A collective that outgrows the scratch buffer allocates its other pieces one by
// one, since to grow the buffer for each would cost the square of their number. The
// next collective then allocates a buffer for all of them.
func (c *Call) takeScratch(n int) []byte {
	from := c.used
	c.used += (n + 15) &^ 15
	if c.used > len(c.scratch) {
		c.peak = max(c.peak, c.used)
		if from > 0 {
			c.scratch = nil
			return make([]byte, n, c.used-from)[:n:n]
		}
		c.scratch = make([]byte, c.peak)
	}
	return c.scratch[from : from+n : from+n]
}

// copyIfInPlace returns send, or a copy of it in scratch if it is recv.
func (c *Call) copyIfInPlace(send, recv []byte) []byte {
	if memory.Same(send, recv) {
		send = c.takeScratch(len(recv))
		c.copy(send, recv)
	}
	return send
}
