package pml

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A commState is a rank's matching state for one communicator.
type commState struct {
	id           Context
	open         bool                   // false while the rank has yet to learn the id
	revoked      error                  // why nothing more is matched
	revocation   *atomic.Pointer[error] // tells the rank's calls of that
	members      ranks.Set              // empty until the rank has learnt the id
	failed       *FailedMembers         // nil until then
	acknowledged int                    // how many of the matcher's failures
	unexpected   [4]*Message            // the first of each context, by its flags, which need no bounds check
}

// queue returns the head of the list of a context's unexpected messages, in order of arrival.
func (cs *commState) queue(c Context) **Message {
	return &cs.unexpected[c&(collectiveFlag|creationFlag)]
}

// contextsOf returns those of a communicator.
func contextsOf(id Context) [3]Context { return [...]Context{id, id.Collective(), id.Creation()} }

var (
	// ErrFreed is the error of a call on a communicator that its rank has freed.
	ErrFreed         = fmt.Errorf("%w: it was freed", fault.ErrComm)
	errReceiverFreed = fmt.Errorf("%w: the receiver has freed it", fault.ErrComm)
)

// maxFreed is how many freed communicators a rank remembers.
const maxFreed = 32

func (m *Matcher) stateOf(c Context) *commState {
	if m.recent.id == c.ID() {
		return m.recent
	}
	cs := &m.world
	if c.ID() != World {
		cs = m.states[c.ID()]
	}
	if cs != nil {
		m.recent = cs
	}
	return cs
}

func (m *Matcher) allStates(yield func(*commState) bool) {
	if !yield(&m.world) || len(m.states) == 0 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(m.states)) { // so that a simulation repeats itself
		if cs := m.states[id]; cs != nil && !yield(cs) {
			return
		}
	}
}

// refusal says why no receive may be posted on cs.
func (m *Matcher) refusal(cs *commState) error {
	switch {
	case m.closed != nil:
		return m.closed
	case cs == nil || !cs.open:
		return ErrFreed
	}
	return cs.revoked
}

// admit returns the state in which a message of context c waits, or why it
// cannot.
//
// No member learns a new id before every member has joined in making it. So a
// message with an unknown id is early if this rank is making a communicator,
// and otherwise stale. So is one for a communicator that it has just freed:
// the sender may be needed to make the next.
func (m *Matcher) admit(c Context) (*commState, error) {
	cs := m.stateOf(c)
	switch {
	case m.aborted:
		return nil, m.closed
	case cs == nil && m.creating > 0 && !slices.Contains(m.freed, c.ID()):
		cs = &commState{id: c.ID()}
		if m.states == nil {
			m.states = make(map[Context]*commState)
		}
		m.states[c.ID()] = cs
		m.early = append(m.early, c.ID())
	case cs == nil || cs == &m.world && !cs.open:
		return nil, errReceiverFreed
	}
	return cs, cs.revoked
}

// Expect says that the rank is about to join in making a communicator. Open
// must follow.
func (m *Matcher) Expect() { m.creating++ }

// Open ends what Expect began. The id is World if the rank gets no communicator.
func (m *Matcher) Open(id Context) {
	if id != World {
		if cs, _ := m.admit(id); cs != nil {
			cs.open = true
		}
	}
	m.creating--
	if m.creating > 0 {
		return
	}
	for _, id := range m.early {
		if cs := m.states[id]; cs != nil && !cs.open {
			m.Free(id)
		}
	}
	m.early = m.early[:0]
}

// Attach gives a communicator its members, which failed names. It has the cause put in revocation, unless
// that has one, when the communicator is revoked or if it has been.
func (m *Matcher) Attach(failed *FailedMembers, revocation *atomic.Pointer[error]) {
	if cs := m.stateOf(failed.id); cs != nil {
		cs.members, cs.failed, cs.revocation = failed.members, failed, revocation
		cs.raise()
		if m.failures != nil {
			m.Widen()
			m.refuseWith(cs, m.rejection)
		}
	}
}

func (cs *commState) raise() {
	if cause := cs.revoked; cause != nil && cs.revocation != nil {
		cs.revocation.CompareAndSwap(nil, &cause)
	}
}

// Free drops a communicator with its unexpected messages. Receives that are
// already posted still match, but no probe can.
func (m *Matcher) Free(id Context) {
	if cs := m.stateOf(id); cs != nil {
		m.refuseWith(cs, func(cs *commState, msg *Message) error {
			m.recordDropped(cs, msg)
			return errReceiverFreed
		})
		cs.open, m.recent = false, &m.world
		delete(m.states, id)
		m.freed = append(m.freed, id)
		if len(m.freed) > maxFreed {
			m.freed = slices.Delete(m.freed, 0, 1)
		}
		if m.probes.keys > 0 {
			m.withdrawAll(slices.DeleteFunc(m.unmatchedIn(id), func(r *Request) bool { return r.Mode != Probe }), ErrFreed)
		}
	}
}

// Revoke fails every unmatched and every later operation on a communicator.
func (m *Matcher) Revoke(id Context, cause error) {
	m.dropped.revoke(id)
	if cs, err := m.admit(id); err == nil {
		cs.revoked = cause
		cs.raise()
		m.refuseWith(cs, func(*commState, *Message) error { return cause })
	}
	for _, c := range contextsOf(id) {
		m.withdrawAll(m.unmatchedIn(c), cause)
	}
}

// Close fails the rank's unmatched receives with pending, and later ones with
// later. Eager messages are dropped from now on, so as not to hold the senders' credits.
func (m *Matcher) Close(pending, later error) {
	if m.closed == nil {
		m.closed = later
	}
	m.withdrawAll(m.unmatched(), pending)
	for cs := range m.allStates {
		m.refuseWith(cs, func(cs *commState, msg *Message) error {
			m.recordDropped(cs, msg)
			if msg.isAwaited() && !m.aborted {
				return nil
			}
			return m.closed
		})
	}
}

// Abort fails every unmatched and every later operation.
func (m *Matcher) Abort() {
	m.closed, m.aborted = fault.ErrAborted, true
	m.Close(fault.ErrAborted, nil)
}

// refuseWith drops each unexpected message of cs for which there is a cause.
func (m *Matcher) refuseWith(cs *commState, cause func(*commState, *Message) error) {
	for _, c := range contextsOf(cs.id) {
		m.refuseAmong(cs, byArrival, *cs.queue(c), cause)
	}
}

// refuseAmong is refuseWith for the list that starts with first, which may be nil.
func (m *Matcher) refuseAmong(cs *commState, l list, first *Message, cause func(*commState, *Message) error) {
	if first == nil {
		return
	}
	for msg, last := first, first.places[l].prev; msg != nil; m.visits++ {
		var next *Message
		if msg != last {
			next = msg.places[l].next
		}
		if err := cause(cs, msg); m.leavesPlaceholder(msg, err) {
			msg.makePlaceholder(err)
		} else if err != nil {
			m.dequeue(cs, msg)
			m.refuse(msg, err)
		}
		msg = next
	}
}
