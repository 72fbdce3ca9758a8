package mailbox

import (
	"math"
	"runtime"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fifo"
	"github.com/mpigo/mpigo/transports"
)

const (
	slots      = 256
	minArena   = 128 << 10
	maxPayload = minArena / 8
	// rtsLength marks the slot of an RTS.
	rtsLength = math.MaxUint32
)

// envelopes is a mailbox's FIFO.
type envelopes struct {
	producer fifo.Producer
	sends    *[slots]*pml.Request // of the slots that hold an RTS
	_        [2 * fifo.CacheLine]byte
	consumer fifo.Consumer // the token holder's
	_        [2 * fifo.CacheLine]byte
}

func newEnvelopes(share int) *envelopes {
	f, q := fifo.New(fifo.Geometry{Slots: slots, Arena: fifo.ArenaFor(share, minArena)}, minArena), &envelopes{sends: new([slots]*pml.Request)}
	q.producer.FIFO, q.consumer.FIFO = f, f
	return q
}

// await returns once the next slot, which has been claimed, is written. Its
// producer has only a copy left to do, but may have lost its processor.
func (q *envelopes) await() {
	for polls := 1; q.consumer.Next() == nil; polls++ {
		if polls%1024 == 0 {
			runtime.Gosched()
		}
	}
}

// Deliver posts an eager message. It does not keep payload.
func (m *Mailbox) Deliver(e *pml.Envelope, payload []byte) {
	if m.watched.Load() || m.queued.Load() != 0 || len(payload) > maxPayload {
		m.deliverPast(e, payload, nil)
		return
	}
	claim, room := m.fifo.producer.Claim(len(payload))
	if !room {
		m.deliverPast(e, payload, nil)
		return
	}
	m.fifo.producer.Fill(claim, (*transports.Header)(e), uint32(len(payload)), payload)
	m.kickIfWatched()
}

// DeliverRTS posts that of send.
func (m *Mailbox) DeliverRTS(send *pml.Request) {
	if !m.watched.Load() && m.queued.Load() == 0 {
		q := m.fifo
		if claim, room := q.producer.Claim(0); room {
			q.sends[q.producer.Index(claim.Position)] = send
			q.producer.Fill(claim, (*transports.Header)(&send.Envelope), rtsLength, nil)
			m.kickIfWatched()
			return
		}
	}
	m.deliverPast(&send.Envelope, nil, send)
}

// deliverPast posts an envelope past the FIFO.
func (m *Mailbox) deliverPast(e *pml.Envelope, payload []byte, send *pml.Request) {
	if m.watched.Load() && m.TryDeliver(e, payload, send) {
		return
	}
	m.enqueue(m.shared.Pool.Copy(e, payload, send), false, nil)
	m.kickIfWatched()
}

func (m *Mailbox) kickIfWatched() {
	if m.watched.Load() {
		m.Kick()
	}
}

// TryDeliver gives an eager message, or else the RTS of send, straight to the matcher. It reports
// false if the token is taken.
func (m *Mailbox) TryDeliver(e *pml.Envelope, payload []byte, send *pml.Request) bool {
	if !m.TryLock() {
		return false
	}
	if send == nil {
		m.Accept(e, payload)
	} else {
		m.Drain()
		m.arrive(e, nil, send)
	}
	m.Unlock()
	return true
}

// Accept is Deliver for the token's holder.
func (m *Mailbox) Accept(e *pml.Envelope, payload []byte) {
	if m.queue.Load() != nil || m.fifo != nil && m.fifo.consumer.Before(m.fifo.consumer.Claimed()) {
		m.drain()
	}
	if m.actor.suspended || !m.Matcher.ArriveExpected(e, payload) {
		m.arrive(e, payload, nil)
	}
}

// arrive gives the matcher what is not an expected message. It does not pass through
// Receive, whose frames would double the stack of a rank that sends one in a collective.
func (m *Mailbox) arrive(e *pml.Envelope, payload []byte, send *pml.Request) {
	m.arrival.Envelope.Load((*transports.Header)(e))
	m.arrival.Payload, m.arrival.Send = payload, send
	if m.actor.suspended {
		m.postpone(&m.arrival)
	} else {
		m.arrivals.Arrive(&m.arrival)
	}
	m.arrival.Payload = nil
}

// HasEnvelope reports whether the next of the FIFO is written. The caller holds the token.
func (m *Mailbox) HasEnvelope() bool { return m.fifo != nil && m.fifo.consumer.Next() != nil }

// HasQueued reports whether the linked queue has a message, which takes a Drain.
func (m *Mailbox) HasQueued() bool { return m.queue.Load() != nil }

// ReceiveEnvelopes matches the one that HasEnvelope has found, from where it lies, and up to
// more that follow. It stops when the posted queue is empty, as the next one's receive may yet be posted.
func (m *Mailbox) ReceiveEnvelopes(more int) {
	for ; ; more-- {
		c := &m.fifo.consumer
		s := c.Head()
		e := (*pml.Envelope)(&s.Header)
		if s.Length == rtsLength {
			send := m.fifo.sends[c.Index(c.Position())]
			m.arrive(e, c.Pop(s, 0), send)
		} else if payload := c.Pop(s, s.Length); m.actor.suspended || !m.Matcher.ArriveExpected(e, payload) {
			m.arrive(e, payload, nil)
		}
		m.fifo.consumer.Release()
		if !m.Matcher.Expects() || more == 0 || !m.HasEnvelope() {
			return
		}
	}
}

// Arrivals returns a number that changes whenever a message reaches the rank. The caller holds the token.
func (m *Mailbox) Arrivals() uint64 {
	if m.fifo == nil {
		return m.Matcher.Arrivals()
	}
	return m.Matcher.Arrivals() + uint64(m.fifo.consumer.Claimed())
}
