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

// A Claim is the room for one record. The consumer waits for it, so Fill must follow at once.
type Claim struct {
	Position uint32
	start    uint32 // in the arena
}

// Claim takes the room for a record with a payload of size bytes, if there is that much.
func (p *Producer) Claim(size int) (Claim, bool) {
	for {
		tail := p.tail.Load()
		next := unpack(tail)
		c := Claim{Position: next.slot}
		next.slot++
		if size > Inline {
			c.start, next.arena = p.arena.place(next.arena, uint32(size))
		}
		if p.overruns(next, unpack(p.lastFreed.Load())) {
			freed := p.freed.Load()
			if p.overruns(next, unpack(freed)) {
				return Claim{}, false
			}
			p.lastFreed.Store(freed)
		}
		if p.tail.CompareAndSwap(tail, next.pack()) {
			return c, true
		}
	}
}

// Fill writes the record that c was claimed for.
func (p *Producer) Fill(c Claim, h *transports.Header, length uint32, payload []byte) {
	if len(payload) > Inline {
		p.fillLong(c, h, length, payload)
		return
	}
	s := p.slot(c.Position)
	s.Length = length
	memory.CopyWords((*[4]uint64)(&s.Header), (*[4]uint64)(h))
	copy(s.inline[:], payload)
	memory.Release(&s.stamp, c.Position+1)
}

// fillLong leaves the slot, which the consumer polls, alone until the arena is written.
func (p *Producer) fillLong(c Claim, h *transports.Header, length uint32, payload []byte) {
	p.relay.Copy(p.arena.from(c.start), payload)
	p.Fill(c, h, length, nil)
}

// Push is Claim and Fill.
func (p *Producer) Push(h *transports.Header, length uint32, payload []byte) bool {
	c, room := p.Claim(len(payload))
	if room {
		p.Fill(c, h, length, payload)
	}
	return room
}
