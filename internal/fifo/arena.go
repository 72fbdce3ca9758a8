package fifo

import (
	"math/bits"
	"sync/atomic"
)

// maxArena is twice a core's private cache. By the time that a producer writes a line again, the
// consumer's core has then evicted it, which makes the write two or three times faster.
const maxArena = 2 << 20

// ArenaFor returns the best size of an arena within share bytes, or else least, which is a power of two.
func ArenaFor(share, least int) uint32 {
	return 1 << (bits.Len(uint(min(max(share, least), maxArena))) - 1)
}

// An arena holds the payloads that are too long for their slots. It is a ring of equal
// parts, and a payload lies within one of them.
type arena struct {
	parts      []atomic.Pointer[[]byte] // nil until a producer first needs it
	size, part uint32
}

func newArena(size, part uint32) arena {
	return arena{make([]atomic.Pointer[[]byte], size/part), size, part}
}

// place returns where a payload begins if the arena is free from a position on, and the position after it.
func (a *arena) place(position, size uint32) (start, next uint32) {
	span := (size + CacheLine - 1) &^ (CacheLine - 1)
	if left := a.part - position&(a.part-CacheLine); span > left {
		position += left
	}
	return position, position + span
}

// from returns the rest of the part in which a position lies.
func (a *arena) from(position uint32) []byte {
	part := &a.parts[position&(a.size-1)>>bits.TrailingZeros32(a.part)]
	if part.Load() == nil {
		part.CompareAndSwap(nil, new(make([]byte, a.part)))
	}
	return (*part.Load())[position&(a.part-CacheLine):]
}
