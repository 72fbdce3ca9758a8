package fifo

import "unsafe"

const controlSize = int(unsafe.Sizeof(control{}))

// A Geometry is the dimensions of a FIFO. Both are powers of two.
//
// A payload may take a quarter of the arena. It skips less than another at the end of
// a part, and the consumer holds back less than an eighth. So a FIFO that has been drained
// has room for any record.
type Geometry struct {
	Slots uint32
	Arena uint32 // bytes
}

// Size returns the bytes that a FIFO takes.
func (g Geometry) Size() int { return controlSize + int(g.Slots*SlotSize+g.Arena) }

// A cursor is a position in the slots and one in the arena. Both wrap at 2^32.
type cursor struct{ slot, arena uint32 }

func unpack(word uint64) cursor { return cursor{uint32(word), uint32(word >> 32)} }

func (c cursor) pack() uint64 { return uint64(c.arena)<<32 | uint64(c.slot) }

// overruns reports whether c is more than a whole FIFO ahead of freed.
func (g Geometry) overruns(c, freed cursor) bool {
	return int32(c.slot-freed.slot) > int32(g.Slots) || int32(c.arena-freed.arena) > int32(g.Arena)
}
