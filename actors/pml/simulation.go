package pml

import "slices"

// A Simulation makes the choices that MPI leaves to a matcher, and is told of every match.
// Its matchers get all messages through Arrive.
type Simulation interface {
	// Searches reports whether a receive from AnySource may take any sender's message, and not just the first to arrive.
	Searches() bool
	// Choose returns one of the numbers below n.
	Choose(n int) int
	// Matched gets a receive or a probe of a rank of the world, whose Got has been set.
	Matched(rank int, r *Request)
}

// maxRivals bounds the messages that one choice looks at.
const maxRivals = 256

// choose returns the earliest unexpected message of some sender that pattern accepts. First is the earliest of all.
func (m *Matcher) choose(first *Message, pattern *Envelope) *Message {
	if pattern.Source() != AnySource || !m.Simulation.Searches() {
		return first
	}
	var rivals []*Message
	for msg, seen := first, 0; msg != nil && seen < maxRivals; msg, seen = msg.later(), seen+1 {
		sameSender := func(rival *Message) bool { return rival.Envelope.Source() == msg.Envelope.Source() }
		if pattern.accepts(&msg.Envelope) && !slices.ContainsFunc(rivals, sameSender) {
			rivals = append(rivals, msg)
		}
	}
	return rivals[m.Simulation.Choose(len(rivals))]
}

// IsContested reports whether a receive or a probe from AnySource would take a message.
func (m *Matcher) IsContested(e *Envelope) bool {
	m.hashPosted()
	if r := m.receiver(e); r != nil {
		return r.Envelope.Source() == AnySource
	}
	return m.probes.oldest(key{e[0], pair(AnySource, e.Tag())}) != nil || m.probes.oldest(key{e[0], pair(AnySource, AnyTag)}) != nil
}
