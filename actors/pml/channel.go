package pml

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A channel is a rank's matching state for one communicator.
type channel struct {
	open         bool                   // false while the rank has yet to learn the id
	revoked      error                  // why nothing more is matched
	alarm        *atomic.Pointer[error] // tells the rank's calls of that
	members      ranks.Set              // empty until the rank has learnt the id
	acknowledged int                    // how many of the matcher's failures
	first, last  *Message               // the unexpected, in order of arrival
}

var (
	errReceiverFreed = fmt.Errorf("%w: the receiver has freed it", fault.ErrComm)
)

// maxFreed is how many freed communicators a rank remembers.
const maxFreed = 32

func (ch *channel) append(msg *Message) {
	msg.prev, msg.next = ch.last, nil
	if ch.last == nil {
		ch.first = msg
	} else {
		ch.last.next = msg
	}
	ch.last = msg
}

func (ch *channel) remove(msg *Message) {
	if msg.prev == nil {
		ch.first = msg.next
	} else {
		msg.prev.next = msg.next
	}
	if msg.next == nil {
		ch.last = msg.prev
	} else {
		msg.next.prev = msg.prev
	}
}

func (m *Matcher) channel(c Context) *channel {
	if c.ID() == World {
		return &m.world
	}
	return m.channels[c.ID()]
}

func (m *Matcher) allChannels() iter.Seq[*channel] {
	return func(yield func(*channel) bool) {
		if yield(&m.world) {
			maps.Values(m.channels)(yield)
		}
	}
}

// refusal says why no receive may be posted on ch.
func (m *Matcher) refusal(ch *channel) error {
	switch {
	case m.closed != nil:
		return m.closed
	case ch == nil || !ch.open:
		return ErrFreed
	}
	return ch.revoked
}

// admit returns the channel in which a message of context c waits, or why it
// cannot.
//
// No member learns a new id before every member has joined in making it. So a
// message with an unknown id is early if this rank is making a communicator,
// and otherwise stale. So is one for a communicator that it has just freed:
// the sender may be needed to make the next.
func (m *Matcher) admit(c Context) (*channel, error) {
	ch := m.channel(c)
	switch {
	case m.aborted:
		return nil, m.closed
	case ch == nil && m.creating > 0 && !slices.Contains(m.freed, c.ID()):
		ch = new(channel)
		if m.channels == nil {
			m.channels = make(map[Context]*channel)
		}
		m.channels[c.ID()] = ch
		m.early = append(m.early, c.ID())
	case ch == nil || ch == &m.world && !ch.open:
		return nil, errReceiverFreed
	}
	return ch, ch.revoked
}

// Expect says that the rank is about to join in making a communicator. Open
// must follow.
func (m *Matcher) Expect() { m.creating++ }

// Open ends what Expect began. The id is World if the rank gets no communicator.
func (m *Matcher) Open(id Context) {
	if id != World {
		if ch, _ := m.admit(id); ch != nil {
			ch.open = true
		}
	}
	if m.creating--; m.creating > 0 {
		return
	}
	for _, id := range m.early {
		if ch := m.channels[id]; ch != nil && !ch.open {
			m.Free(id)
		}
	}
	m.early = m.early[:0]
}

// Attach gives a communicator its members. It has the cause put in alarm, unless
// that has one, when the communicator is revoked or if it has been.
func (m *Matcher) Attach(id Context, members ranks.Set, alarm *atomic.Pointer[error]) {
	if ch := m.channel(id); ch != nil {
		ch.members, ch.alarm = members, alarm
		if ch.raise(); m.failures != nil {
			m.reject(ch)
		}
	}
}

func (ch *channel) raise() {
	if cause := ch.revoked; cause != nil && ch.alarm != nil {
		ch.alarm.CompareAndSwap(nil, &cause)
	}
}

// Free drops a communicator with its unexpected messages. Receives that are
// already posted still match, but no probe can.
func (m *Matcher) Free(id Context) {
	if ch := m.channel(id); ch != nil {
		for msg := ch.first; msg != nil; msg = msg.next {
			m.noteDropped(ch, msg)
		}
		m.purge(ch, errReceiverFreed)
		ch.open = false
		delete(m.channels, id)
		if m.freed = append(m.freed, id); len(m.freed) > maxFreed {
			m.freed = slices.Delete(m.freed, 0, 1)
		}
		if len(m.probes) > 0 {
			m.withdrawIf(ErrFreed, func(r *Request) bool { return r.Mode == Probe && r.Envelope.Context() == id })
		}
	}
}

// Revoke fails every unmatched and every later operation on a communicator.
func (m *Matcher) Revoke(id Context, cause error) {
	m.dropped.revoke(id)
	if ch, err := m.admit(id); err == nil {
		ch.revoked = cause
		ch.raise()
		m.purge(ch, cause)
	}
	m.withdrawIf(cause, func(r *Request) bool { return r.Envelope.Context().ID() == id })
}

// Close fails the rank's unmatched receives with pending, and later ones with
// later. Eager messages are dropped from now on, so as not to hold the budget.
func (m *Matcher) Close(pending, later error) {
	if m.closed == nil {
		m.closed = later
	}
	m.withdrawIf(pending, func(*Request) bool { return true })
	if m.unexpected.keys == 0 {
		return
	}
	for ch := range m.allChannels() {
		for msg := ch.first; msg != nil; {
			next := msg.next
			if m.noteDropped(ch, msg); msg.Send == nil {
				m.unfile(ch, msg)
				m.store.discard(msg)
			}
			msg = next
		}
	}
}

// Abort fails every unmatched and every later operation.
func (m *Matcher) Abort() {
	m.closed, m.aborted = fault.ErrAborted, true
	m.Close(fault.ErrAborted, nil)
	for ch := range m.allChannels() {
		m.purge(ch, fault.ErrAborted)
	}
}

func (m *Matcher) purge(ch *channel, cause error) {
	for ch.first != nil {
		msg := ch.first
		m.unfile(ch, msg)
		m.refuse(msg, cause)
	}
}

func (m *Matcher) withdrawIf(cause error, doomed func(*Request) bool) {
	m.withdrawWith(func(r *Request) error {
		if doomed(r) {
			return cause
		}
		return nil
	})
}

// withdrawWith withdraws each unmatched receive and probe for which there is a cause.
func (m *Matcher) withdrawWith(cause func(*Request) error) {
	if m.hashLine(); m.posted.keys == 0 && len(m.probes) == 0 {
		return
	}
	for _, r := range slices.AppendSeq(slices.Clone(m.probes), m.posted.all()) {
		if err := cause(r); err != nil {
			m.Withdraw(r, err)
		}
	}
}

// ErrFreed is the error of a call on a communicator that its rank has freed.
var ErrFreed = fmt.Errorf("%w: it was freed", fault.ErrComm)
