package mailbox

import (
	"runtime"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fifo"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

const (
	slots      = 256
	minArena   = 128 << 10
	maxPayload = minArena / 8
)

// envelopes is a mailbox's FIFO.
type envelopes struct {
	producer fifo.Producer
	sends    [slots]*pml.Request // of the slots that hold an RTS
	_        [2 * fifo.CacheLine]byte
	consumer fifo.Consumer // the token holder's
	_        [2 * fifo.CacheLine]byte
}

func newEnvelopes(share int) *envelopes {
	f := fifo.New(fifo.Geometry{Slots: slots, Arena: fifo.ArenaFor(share, minArena)}, minArena)
	return &envelopes{producer: fifo.Producer{FIFO: f}, consumer: fifo.Consumer{FIFO: f}}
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
	if !m.fifoIsOpen() || len(payload) > maxPayload || !m.fifo.producer.Push((*transports.Header)(e), uint32(len(payload)), payload) {
		m.deliverPast(e, typemap.Contiguous(payload), nil)
	} else if m.watched.Load() {
		m.Kick()
	}
}

// DeliverPacked is Deliver for data that is not contiguous.
func (m *Mailbox) DeliverPacked(e *pml.Envelope, data typemap.Buffer) {
	size := data.Size()
	if !m.fifoIsOpen() || size > maxPayload || !m.fifo.producer.PushPacked((*transports.Header)(e), uint32(size), data.Whole(), size) {
		m.deliverPast(e, data, nil)
	} else if m.watched.Load() {
		m.Kick()
	}
}

// DeliverRTS posts that of send.
func (m *Mailbox) DeliverRTS(send *pml.Request) {
	attach := func(position uint32) { m.fifo.sends[position%slots] = send }
	if !m.fifoIsOpen() || !m.fifo.producer.PushFunc((*transports.Header)(&send.Envelope), attach) {
		m.deliverPast(&send.Envelope, typemap.Buffer{}, send)
	} else if m.watched.Load() {
		m.Kick()
	}
}

func (m *Mailbox) fifoIsOpen() bool { return !m.watched.Load() && m.queued.Load() == 0 }

// deliverPast posts an envelope past the FIFO.
func (m *Mailbox) deliverPast(e *pml.Envelope, data typemap.Buffer, send *pml.Request) {
	if m.watched.Load() && m.TryLock() {
		m.Accept(e, data, send)
		m.Unlock()
		return
	}
	m.enqueue(m.shared.Pool.Copy(&pml.Message{Envelope: *e, Payload: data.Bytes, Map: data.Map, Send: send}))
	if m.watched.Load() {
		m.Kick()
	}
}

// Accept is Deliver for the token's holder.
func (m *Mailbox) Accept(e *pml.Envelope, data typemap.Buffer, send *pml.Request) {
	if m.hasEarlier() {
		m.Drain()
	}
	if send != nil || data.Map != nil || !m.Matcher.ArriveExpected(e, data.Bytes) {
		m.arrive(e, data, send)
	}
}

// AcceptSlowly is Accept for an eager message that must go through Matcher.Arrive.
func (m *Mailbox) AcceptSlowly(e *pml.Envelope, payload []byte) {
	m.Drain()
	m.arrive(e, typemap.Contiguous(payload), nil)
}

// AcceptBegun is Accept for Matcher.ArriveBegun.
func (m *Mailbox) AcceptBegun(e *pml.Envelope, size int) *pml.Request {
	if m.hasEarlier() {
		m.Drain()
	}
	return m.Matcher.ArriveBegun(e, size)
}

// hasEarlier reports whether any posted message has yet to be received.
func (m *Mailbox) hasEarlier() bool {
	return m.queue.Load() != nil || m.fifo != nil && m.fifo.consumer.Before(m.fifo.consumer.Claimed())
}

// arrive gives the matcher what is not an expected message.
func (m *Mailbox) arrive(e *pml.Envelope, data typemap.Buffer, send *pml.Request) {
	m.arrival.Envelope.Load((*transports.Header)(e))
	m.arrival.Payload, m.arrival.Map, m.arrival.Send = data.Bytes, data.Map, send
	m.invoke(&m.arrival)
	m.arrival.Payload, m.arrival.Map, m.arrival.Send = nil, nil, nil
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
		if e := (*pml.Envelope)(&s.Header); e.Kind() == pml.RTS {
			send := &m.fifo.sends[c.Position()%slots]
			m.arrive(e, typemap.Contiguous(c.Pop(s, 0)), *send)
			*send = nil
		} else if payload := c.Pop(s, s.Length); !m.Matcher.ArriveExpected(e, payload) {
			m.arrive(e, typemap.Contiguous(payload), nil)
		}
		m.fifo.consumer.Release()
		if !m.Matcher.Expects() || more == 0 || !m.HasEnvelope() {
			return
		}
	}
}
