// Package fifo is the queue that carries small messages between cores: on the heap to a rank of the
// same process, or in a shared mapping to another process.
//
// A payload of up to 88 bytes shares a slot with its header, and up to 24 even a cache line. A longer one goes in
// the FIFO's arena, which has 2 MiB where memory allows. That is more than a core's private cache. So a
// producer writes lines that the consumer's core has already evicted, which is two or three times
// faster than taking them from that core. Package memory says how payloads are written between cores
// that share no cache.
package fifo

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/transports"
)

const (
	// CacheLine is the alignment of the payloads in an arena.
	CacheLine = 64
	// SlotSize is also the alignment of a FIFO. Processors fetch cache lines in pairs.
	SlotSize = 2 * CacheLine
	// Inline is the longest payload that lies in its slot.
	Inline = SlotSize - 40
)

// A Slot holds all of a small record, so that this moves between cores in one transfer.
type Slot struct {
	stamp atomic.Uint32 // its position, plus how far it is written
	// Length is that of the payload, or whatever else tells the consumer that length.
	Length uint32
	Header transports.Header
	inline [Inline]byte
}

// What a stamp adds to its position. One from the last time round the FIFO is below both.
const (
	written = 1 // all is
	begun   = 2 // the header and the length are, and the start of a payload in the arena
)

// progress returns how many bytes of that payload are written, once the slot is begun.
func (s *Slot) progress() *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&s.inline)) }

// control is the start of a FIFO.
type control struct {
	tail  atomic.Uint64 // the cursor after the last claim
	_     [2*CacheLine - 8]byte
	freed atomic.Uint64 // the consumer's cursor, as last published
	_     [2*CacheLine - 8]byte
}

// A FIFO is a bounded queue of records from many producers to one consumer. A record
// is a slot and, if the payload does not fit there, a span of the arena.
//
// A producer claims both by advancing tail, fills them, and releases the slot's stamp
// last. The consumer polls that stamp and never writes a slot. It releases freed only
// after it has finished with all that lies before, and producers never claim more than a
// FIFO past freed. They keep a copy of it, so in a steady state only the slot
// changes hands.
//
// A producer may also release the stamp as begun, and from then on the count of bytes that it has
// written.
//
// The claim is sequentially consistent, and the stamp is not. So a producer may claim and
// then look whether the consumer sleeps, if the consumer announces its sleep and then
// looks at Claimed: one of the two sees the other.
//
// Every index is masked. Another process can garble the data, but not move an access
// out of bounds.
type FIFO struct {
	Geometry
	*control
	slots *Slot // the first
	arena arena
}

// New returns an empty FIFO on the heap. Its arena is allocated as it is used, in parts of
// so many bytes. That is a power of two, and no payload may be longer.
func New(g Geometry, part uint32) FIFO {
	memory := make([]byte, g.Size()-int(g.Arena)+SlotSize)
	return at(memory[-uintptr(unsafe.Pointer(&memory[0]))%SlotSize:], g, part)
}

// In returns the FIFO at the start of memory, which is aligned and was zero at first.
func In(memory []byte, g Geometry) FIFO {
	f, whole := at(memory, g, g.Arena), memory[g.Size()-int(g.Arena):g.Size()]
	f.arena.parts[0].Store(&whole)
	return f
}

func at(memory []byte, g Geometry, part uint32) FIFO {
	return FIFO{g, (*control)(unsafe.Pointer(&memory[0])), (*Slot)(unsafe.Pointer(&memory[controlSize])), newArena(g.Arena, part)}
}

// Claimed returns the position after the last record that a producer has begun.
func (f *FIFO) Claimed() uint32 { return uint32(f.tail.Load()) }

// slot returns that of a position. The mask stands in for a bounds check.
func (f *FIFO) slot(position uint32) *Slot {
	return (*Slot)(unsafe.Add(unsafe.Pointer(f.slots), uintptr(position&(f.Slots-1))*SlotSize))
}

// Written reports whether the record at a position can be read. Any goroutine may ask.
func (f *FIFO) Written(position uint32) bool {
	return f.slot(position).stamp.Load() == position+written
}

// HasBegun reports whether only the start of the record at a position can be read. Any goroutine may ask.
func (f *FIFO) HasBegun(position uint32) bool { return f.slot(position).stamp.Load() == position+begun }
