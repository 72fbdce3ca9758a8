package pml

// A rank on which few others' failures could have any effect subscribes to just those, so that the
// cost of a failure does not grow with the job. Its matcher then lags behind its process, and has the
// subscription widened before it takes on anything new.

// maxDependencies is above the 26 neighbours of a 3-D halo with its corners.
const maxDependencies = 32

// A Subscription brings a matcher only some failures. Its methods are called with the token.
type Subscription interface {
	// Widen has all failures posted to the rank: those that it has missed, and the next.
	Widen()
	// Drain has the rank receive what has been posted to it.
	Drain()
}

// SetSubscription says that the rank subscribes to its Dependencies or, with nil, to all failures.
func (m *Matcher) SetSubscription(s Subscription) { m.subscription = s }

// Widen has the rank subscribe to all failures, unless it does.
func (m *Matcher) Widen() {
	if s := m.subscription; s != nil {
		m.subscription = nil
		s.Widen()
	}
}

// catchUp is Widen, and learns of the missed failures behind the messages that were sent before them.
// That may narrow the subscription again.
func (m *Matcher) catchUp() {
	for s := m.subscription; s != nil; s = m.subscription {
		m.Widen()
		s.Drain()
	}
}

// Failures returns those that the matcher has learnt.
func (m *Matcher) Failures() *Failures { return m.failures }

// Dependencies returns the other ranks of the world whose failure could fail a receive, a probe or an
// unexpected message. It reports false if those, or the requests and messages, are more than a few.
func (m *Matcher) Dependencies() (ranks []int, few bool) {
	if m.indexPending() {
		if m.pending.size > maxDependencies {
			return nil, false
		}
		for k := range m.pending.bySource.keysInUse {
			e := &m.pending.bySource.oldest(k).Envelope
			ranks = m.pendingState(e.Context()).appendDependencies(ranks, e)
		}
	}
	messages := 0
	for cs := range m.allStates {
		for _, msg := range cs.unexpected {
			for ; msg != nil; msg = msg.later() {
				if messages++; messages > maxDependencies {
					return nil, false
				}
				if msg.isAwaited() || msg.Envelope.Context().IsCollective() {
					ranks = cs.appendDependencies(ranks, &msg.Envelope)
				}
			}
		}
	}
	return ranks, len(ranks) <= maxDependencies
}

// appendDependencies appends those of a message or a pattern, and stops once they are too many.
// There are none until Attach.
func (cs *commState) appendDependencies(ranks []int, e *Envelope) []int {
	from, to := e.Source(), e.Source()+1
	if e.Context().IsCollective() || e.Source() == AnySource {
		from, to = 0, cs.members.Size()
	}
	for member := from; member < min(to, cs.members.Size()) && len(ranks) <= maxDependencies; member++ {
		ranks = append(ranks, cs.members.World(member))
	}
	return ranks
}
