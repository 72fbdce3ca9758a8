package fifo

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// A Producer is the sending end of a FIFO. Goroutines may use it at once.
type Producer struct {
	FIFO
	lastFreed atomic.Uint64
	relay     memory.Relay
	withheld  atomic.Uint32 // bytes at the end of the arena
}

// Usable returns how many bytes at the start of the arena payloads may take.
func (p *Producer) Usable() uint32 { return p.Arena - p.withheld.Load() }

// SetUsable has a push fail that would write beyond so many bytes of the arena. The first call
// precedes all pushes, and later ones only raise the number, one call at a time.
//
// It costs a push nothing, as it poses as a consumer that lags by the rest of the arena.
func (p *Producer) SetUsable(bytes uint32) {
	p.withheld.Store(p.Arena - bytes)
	p.lastFreed.Store(p.loadFreed())
}

// loadFreed returns the consumer's cursor, or one before it while a part of the arena is withheld.
func (p *Producer) loadFreed() uint64 {
	freed := unpack(p.freed.Load())
	if withheld := p.withheld.Load(); withheld > 0 {
		freed.arena = -withheld
	}
	return freed.pack()
}

// Push appends a record if there is room for it.
func (p *Producer) Push(h *transports.Header, length uint32, payload []byte) bool {
	return p.push(h, length, len(payload), payload, nil)
}

// PushFunc is Push for a record without a payload. Claimed is told its position before the consumer can see it.
func (p *Producer) PushFunc(h *transports.Header, claimed func(position uint32)) bool {
	return p.push(h, 0, 0, nil, func(position, _ uint32) { claimed(position) })
}

// PushPacked is Push for a payload that need not be contiguous. It writes that in parts of so many
// bytes, and after each but the last, Consumer.Begun shows how much can be read. A part that is not
// the whole is a multiple of a cache line.
func (p *Producer) PushPacked(h *transports.Header, length uint32, payload typemap.Segment, part int) bool {
	return p.push(h, length, payload.Len, nil, func(position, start uint32) {
		s := p.slot(position)
		if payload.Len <= Inline {
			payload.Pack(s.inline[:payload.Len], payload.From)
			return
		}
		for room, done := p.arena.from(start), 0; done < payload.Len; done += part {
			if done > 0 {
				s.show(position, h, length, done)
			}
			dst, from := room[done:min(done+part, payload.Len)], payload.From+done
			if payload.Map == nil {
				p.relay.Copy(dst, payload.Bytes[from:][:len(dst)])
			} else {
				p.relay.Fill(dst, func(dst []byte) { payload.Pack(dst, from) })
			}
		}
	})
}

// show lets the consumer read the start of a payload. Only the first call writes the header.
func (s *Slot) show(position uint32, h *transports.Header, length uint32, done int) {
	memory.Release(s.progress(), uint32(done))
	if s.stamp.Load() != position+begun {
		s.Length, s.Header = length, *h
		memory.Release(&s.stamp, position+begun)
	}
}

// push appends a record with a payload of size bytes. That is the one given, or else fill writes it.
func (p *Producer) push(h *transports.Header, length uint32, size int, payload []byte, fill func(position, start uint32)) bool {
	var position, start uint32
	for {
		tail := p.tail.Load()
		next := unpack(tail)
		position = next.slot
		next.slot++
		if size > Inline {
			start, next.arena = p.arena.place(next.arena, uint32(size))
		}
		if p.overruns(next, unpack(p.lastFreed.Load())) {
			freed := p.loadFreed()
			if p.overruns(next, unpack(freed)) {
				return false
			}
			p.lastFreed.Store(freed)
		}
		if p.tail.CompareAndSwap(tail, next.pack()) {
			break
		}
	}
	s := p.slot(position)
	if fill != nil {
		fill(position, start)
		if s.stamp.Load() == position+begun {
			memory.Release(&s.stamp, position+written)
			return true
		}
	} else if size > Inline { // before the slot, which the consumer polls
		p.relay.Copy(p.arena.from(start), payload)
		payload = nil
	}
	s.Length = length
	memory.CopyWords((*[4]uint64)(&s.Header), (*[4]uint64)(h))
	copy(s.inline[:], payload)
	memory.Release(&s.stamp, position+written)
	memory.PrefetchForWrite(unsafe.Pointer(p.slot(position + lookAhead)))
	return true
}

// lookAhead is how many slots in advance a producer takes one from the consumer's cache. Otherwise each claim in a
// stream of records, being a locked instruction, waits for the line of the record before. That halves the rate
// between cores that share no cache.
const lookAhead = 4
