package collectives

import "github.com/mpigo/mpigo/internal/memory"

// window is how many peers a rank deals with at once where it must reach all.
// It bounds the requests of a call, whatever the size of the job.
const window = 128

// block returns the i'th piece of n bytes in buf.
func block(buf []byte, i, n int) []byte { return buf[i*n : (i+1)*n] }

// move copies src to dst, unless it is there already, in pieces between which
// the collector can stop the world.
func move(dst, src []byte) {
	if memory.Same(src, dst) {
		return
	}
	const piece = 256 << 10
	for len(src) > piece {
		copy(dst, src[:piece])
		dst, src = dst[piece:], src[piece:]
	}
	copy(dst, src)
}
