package pml

import (
	"fmt"
	"slices"
)

// What a matcher does about failures. A batch of them costs it a step for each communicator. On each
// that has a newly failed member, it visits what is pending there or what the new failures concern,
// whichever is less.

// failureOf says why a receive on cs with pattern e would wait for a failed rank, or returns nil.
func (m *Matcher) failureOf(cs *commState, e *Envelope) error {
	switch {
	case e.Context().IsCollective():
		return cs.failed.Stop(m.failures, e.Tag())
	case e.Source() != AnySource:
		return m.failures.Of(cs.members.World(e.Source())).Err()
	}
	if failed := cs.failed.between(cs.acknowledged, m.failures).failed; len(failed) > 0 {
		return fmt.Errorf("%w, which a receive from AnySource needs acknowledged", failed[0].Err())
	}
	return nil
}

// endsByFailure reports whether failures have decided the search for r, which has found msg or nil.
func (m *Matcher) endsByFailure(cs *commState, r *Request, msg *Message) bool {
	if msg != nil {
		placeholder := msg.placeholder
		if placeholder {
			m.meetPlaceholder(cs, r, msg)
		}
		return placeholder
	}
	err := m.failureOf(cs, &r.Envelope)
	if err != nil {
		r.Complete(err)
	}
	return err != nil
}

// rejection says why a message need not wait for its receive, or returns nil.
func (m *Matcher) rejection(cs *commState, msg *Message) error {
	switch e := &msg.Envelope; {
	case m.failures.Of(m.rank) != nil:
		return needed(m.rank)
	case e.Context().IsCollective():
		return cs.failed.Stop(m.failures, e.Tag())
	case msg.isAwaited() && e.Source() < cs.members.Size():
		// The send has not completed, and the failed rank needs its buffer back. A buffered send has
		// completed, so it stays: its receive gets either the copy or the loss of the sender's process.
		return m.failures.Of(cs.members.World(e.Source())).Err()
	}
	return nil
}

// Learn fails whatever depends on the failed ranks, now and from now on.
func (m *Matcher) Learn(failures *Failures) {
	before := m.failures
	if failures.Len() <= before.Len() {
		return
	}
	m.failures = failures
	if m.indexPending() {
		for _, k := range slices.Collect(m.pending.byContext.keysInUse) {
			m.failReceives(Context(k.context), before.Len())
		}
	}
	for cs := range m.allStates {
		if failures.Of(m.rank) != before.Of(m.rank) {
			m.refuseWith(cs, m.rejection)
		} else {
			m.rejectMessages(cs, before.Len())
		}
	}
}

// failReceives fails the receives and probes of a context that depend on a failure after the first known.
func (m *Matcher) failReceives(c Context, known int) {
	cs := m.pendingState(c)
	var suspects []*Request
	switch news := cs.failed.between(known, m.failures); {
	case !news.concerns(c):
	case c.IsCollective() || m.pending.size <= len(news.failed):
		suspects = m.unmatchedIn(c)
	default:
		suspects = m.appendUnmatchedFrom(nil, c, AnySource)
		for _, f := range news.failed {
			suspects = m.appendUnmatchedFrom(suspects, c, cs.members.Rank(f.Rank))
		}
	}
	for _, r := range suspects {
		if err := m.failureOf(cs, &r.Envelope); err != nil {
			m.Withdraw(r, err)
		}
	}
}

// pendingState returns the state for a context in m.pending, or a substitute if its receives
// have outlived their communicator.
func (m *Matcher) pendingState(c Context) *commState {
	if cs := m.stateOf(c); cs != nil {
		return cs
	}
	members := m.pending.byContext.oldest(contextKey(c)).Owner.Purpose().Members
	return &commState{members: members, failed: NewFailedMembers(c.ID(), members)}
}

// rejectMessages drops the unexpected messages of cs that depend on a failure after the first known.
func (m *Matcher) rejectMessages(cs *commState, known int) {
	if cs.unexpected == [len(cs.unexpected)]*Message{} {
		return
	}
	news := cs.failed.between(known, m.failures)
	for _, c := range contextsOf(cs.id) {
		switch first := *cs.queue(c); {
		case !news.concerns(c):
		case c.IsCollective() || !m.isLonger(first, len(news.failed)):
			m.refuseAmong(cs, byArrival, first, m.rejection)
		default:
			index := m.index(bySource, first)
			for _, f := range news.failed {
				var pattern Envelope
				pattern.Set(c, 0, cs.members.Rank(f.Rank), AnyTag)
				m.refuseAmong(cs, bySource, index.oldest(bySource, &pattern), m.rejection)
			}
		}
	}
}

// concerns reports whether s may fail anything in a context of its communicator.
func (s selection) concerns(c Context) bool {
	if c.IsCollective() {
		return len(s.stops) > 0
	}
	return len(s.failed) > 0
}

// Acknowledge lets receives from AnySource on a communicator wait in spite of
// the first count failures.
func (m *Matcher) Acknowledge(id Context, count int) {
	if cs := m.stateOf(id); cs != nil {
		cs.acknowledged = max(cs.acknowledged, count)
	}
}
