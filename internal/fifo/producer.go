package fifo

import (
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
)

// A Producer is the sending end of a FIFO. Goroutines may use it at once.
type Producer struct {
	FIFO
	lastFreed atomic.Uint64
	relay     memory.Relay
}

// Push appends a record if there is room for it. Claimed, if not nil, is told its position
// before the consumer can see it.
func (p *Producer) Push(h *transports.Header, length uint32, payload []byte, claimed func(position uint32)) bool {
	var position, start uint32
	for {
		tail := p.tail.Load()
		next := unpack(tail)
		position = next.slot
		next.slot++
		if len(payload) > Inline {
			start, next.arena = p.arena.place(next.arena, uint32(len(payload)))
		}
		if p.overruns(next, unpack(p.lastFreed.Load())) {
			freed := p.freed.Load()
			if p.overruns(next, unpack(freed)) {
				return false
			}
			p.lastFreed.Store(freed)
		}
		if p.tail.CompareAndSwap(tail, next.pack()) {
			break
		}
	}
	if claimed != nil {
		claimed(position)
	}
	if len(payload) > Inline { // before the slot, which the consumer polls
		p.relay.Copy(p.arena.from(start), payload)
		payload = nil
	}
	s := p.slot(position)
	s.Length = length
	memory.CopyWords((*[4]uint64)(&s.Header), (*[4]uint64)(h))
	copy(s.inline[:], payload)
	memory.Release(&s.stamp, position+1)
	return true
}
