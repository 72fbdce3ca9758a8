package mailbox

import (
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
)

// An entry is a message in a mailbox's linked queue.
type entry struct {
	next    *entry
	message any
}

var entries = sync.Pool{New: func() any { return new(entry) }}

// UserMessageCount implements actor.Mailbox. It counts the linked queue.
func (m *Mailbox) UserMessageCount() int { return int(m.queued.Load()) }

// PostUserMessage implements actor.Mailbox.
func (m *Mailbox) PostUserMessage(message any) { m.post(message) }

// PostSystemMessage implements actor.Mailbox. The type of such a message tells it apart.
func (m *Mailbox) PostSystemMessage(message any) { m.post(message) }

// Ask posts a user message and returns once it has been received. The caller holds no token.
func (m *Mailbox) Ask(message any) {
	if !m.post(message) {
		received := make(receipt)
		m.post(received)
		<-received
	}
}

// A receipt is closed once all messages before it have been received.
type receipt chan struct{}

func (r receipt) Receive() { close(r) }

// post reports whether the message is known to have been received.
func (m *Mailbox) post(message any) bool {
	if !m.TryLock() {
		m.enqueue(message)
		m.Kick()
		return false
	}
	m.Drain()
	m.invoke(message)
	m.Unlock()
	return true
}

func (m *Mailbox) enqueue(message any) {
	e := entries.Get().(*entry)
	e.message = message
	m.queued.Add(1)
	for {
		e.next = m.queue.Load()
		if m.queue.CompareAndSwap(e.next, e) {
			return
		}
	}
}

// Drain receives all that has been posted so far. The caller holds the token.
func (m *Mailbox) Drain() {
	var oldest *entry
	var taken int32
	if m.queue.Load() != nil {
		for e := m.queue.Swap(nil); e != nil; taken++ {
			e.next, oldest, e = oldest, e, e.next
		}
	}
	var claimed uint32
	if m.fifo != nil {
		claimed = m.fifo.consumer.Claimed()
	}
	if taken > 0 {
		m.queued.Add(-taken)
	}
	for m.fifo != nil && m.fifo.consumer.Before(claimed) {
		m.fifo.await()
		m.ReceiveEnvelopes(0)
	}
	for oldest != nil {
		e := oldest
		oldest = e.next
		m.invoke(e.message)
		*e = entry{}
		entries.Put(e)
	}
}

// A Direct message needs no actor.Context, and is received by a call of its own method.
// Protoactor's frames would double the stack of every rank that posts one.
type Direct interface{ Receive() }

// invoke has one message received, and reports a panic in that to the actor's supervisor.
// The caller holds the token.
func (m *Mailbox) invoke(message any) {
	returned := false
	defer func() {
		if !returned {
			m.actor.EscalateFailure(recover(), message)
		}
	}()
	switch message := message.(type) {
	case *pml.Message:
		m.Matcher.Arrive(message)
	case Direct:
		message.Receive()
	case *actor.SuspendMailbox, *actor.ResumeMailbox: // the supervisor always resumes, so nothing need wait for it
	case actor.SystemMessage:
		m.actor.InvokeSystemMessage(message)
	default:
		m.actor.InvokeUserMessage(message)
	}
	returned = true
}
