package typemap

import (
	"math/bits"
	"slices"

	"github.com/mpigo/mpigo/internal/memory"
)

// A Buffer is the memory of a message.
type Buffer struct {
	Bytes []byte // from the lowest byte of the data to the highest
	Map   *Map   // nil if the data is all of those, in order
}

// Contiguous returns the buffer whose data is b.
func Contiguous(b []byte) Buffer { return Buffer{Bytes: b} }

// Size returns the length of the data.
func (b Buffer) Size() int {
	if b.Map == nil {
		return len(b.Bytes)
	}
	return b.Map.size
}

// Repeats reports whether the data has some byte of the memory twice.
func (b Buffer) Repeats() bool { return b.Map != nil && b.Map.repeats }

// Same reports whether a and b have the same bytes in the same order.
func Same(a, b Buffer) bool { return memory.Same(a.Bytes, b.Bytes) && a.digest() == b.digest() }

func (b Buffer) digest() uint64 {
	if b.Map == nil {
		return 0
	}
	return b.Map.digest
}

// Runs yields the offset and length of each, in the order of the data.
func (b Buffer) Runs(yield func(offset, length int) bool) {
	if b.Size() == 0 {
		return
	}
	var c cursor
	c.seek(b, 0)
	for left := b.Size() - c.left; yield(c.offset, c.left) && left > 0; left -= c.left {
		c.next()
	}
}

// MaxGrain is the Grain of contiguous data.
const MaxGrain = 32 << 10

// Grain returns how much of the data takes about as long to copy as MaxGrain contiguous bytes. It is
// a power of two, by which cores can share a copy or overlap two.
func (b Buffer) Grain() int {
	if b.Map == nil {
		return MaxGrain
	}
	return b.Map.grain
}

// A run takes at least as long to copy as so many contiguous bytes: for its own store, cache line or page.
const (
	storeCost, lineCost, pageCost = 32, 128, 256
	page                          = 4 << 10
)

func (m *Map) findGrain() int {
	if len(m.loops) > 1 && transposes(m.run, m.loops[0].stride, m.loops[1].stride) {
		return MaxGrain
	}
	cost := lineCost
	if m.loops != nil {
		switch stride := max(m.loops[0].stride, -m.loops[0].stride); {
		case stride >= page:
			cost = pageCost
		case stride <= cacheLine/4:
			cost = storeCost
		}
	}
	return MaxGrain / cost << (bits.Len(uint(min(m.size/m.runs(), cost))) - 1)
}

// A Segment is a stretch of a buffer's data.
type Segment struct {
	Buffer
	From, Len int
}

// Whole returns the segment that is all of the data.
func (b Buffer) Whole() Segment { return Segment{b, 0, b.Size()} }

// Segment returns length bytes of the data, from a position on.
func (b Buffer) Segment(from, length int) Segment { return Segment{b, from, length} }

// Skip takes the first n bytes off s.
func (s *Segment) Skip(n int) { s.From, s.Len = s.From+n, s.Len-n }

// Packed returns a contiguous copy of s, which is in the memory of room if that is large enough.
func (s Segment) Packed(room []byte) []byte {
	packed := slices.Grow(room[:0], s.Len)[:s.Len]
	s.Pack(packed, s.From)
	return packed
}

// Pack fills dst from the data, starting at a position.
func (b Buffer) Pack(dst []byte, from int) { transfer(&Buffer{Bytes: dst}, 0, &b, from, len(dst)) }

// Unpack copies src to the data, starting at a position.
func (b Buffer) Unpack(src []byte, from int) {
	if b.Map != nil {
		prefetch(src)
	}
	transfer(&b, from, &Buffer{Bytes: src}, 0, len(src))
}

// Copy copies length bytes of src's data to the same positions of dst's, from a position on. The
// two must not overlap, and dst must not repeat.
func Copy(dst, src Buffer, from, length int) { transfer(&dst, from, &src, from, length) }

// CopyFrom fills s from src, which is as long and does not overlap it.
func (s Segment) CopyFrom(src Segment) { transfer(&s.Buffer, s.From, &src.Buffer, src.From, s.Len) }
