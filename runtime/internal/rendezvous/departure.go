package rendezvous

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/ranks"
)

// leave tells m whom it has waited for. If the job cannot do without m, it tells the others too.
func (s *session) leave(m *member, msg message) {
	holder := s.members[m.process]
	if holder != m && holder != nil {
		m.send(message{Kind: end, Reason: fmt.Sprintf("%v has the same number, and does not answer", holder)}.encode())
		s.remove(m)
		return
	}
	awaited := s.awaited(m)
	farewell := message{Kind: end, Reason: awaited}.encode()
	if holder == nil || !s.started && (m.process != 0 || !msg.Expired) {
		m.send(farewell)
		s.remove(m)
		return
	}
	reason := fmt.Sprintf("%v has left", m)
	if msg.Reason != "" {
		reason += ": " + msg.Reason
	}
	if msg.Expired {
		reason = sentences(awaited, reason)
	}
	s.end(message{Kind: end, Reason: reason, Invalid: msg.Invalid}, m)
	m.send(farewell)
}

// lose takes the end of a connection.
func (s *session) lose(m *member, reason error) {
	switch {
	case s.ended:
	case s.started && s.members[m.process] == m:
		s.end(message{Kind: end, Reason: fmt.Sprintf("lost %v: %v", m, reason), Lost: true}, m)
	default:
		s.remove(m)
	}
}

func (s *session) remove(m *member) {
	holder := s.members[m.process]
	if holder != m {
		if holder != nil {
			delete(holder.rivals, m)
		}
		return
	}
	s.members[m.process], s.rollCall = nil, 0
	s.present--
	byArrival := func(a, b *member) int { return m.rivals[a] - m.rivals[b] }
	for _, rival := range slices.SortedFunc(maps.Keys(m.rivals), byArrival) {
		s.admit(rival)
	}
}

// end sends last to the members but one. It stops listening first, so that a process which goes on
// to its next job does not find this one. Rivals may be such processes, and dial again.
func (s *session) end(last message, except *member) {
	s.ended = true
	s.stopListening()
	encoded := last.encode()
	for _, m := range s.members {
		if m == nil {
			continue
		}
		if m != except {
			m.send(encoded)
		}
		for rival := range m.rivals {
			rival.hangUp()
		}
	}
}

// awaited names the processes that keep m waiting.
func (s *session) awaited(m *member) string {
	var absent, gone, slow []int
	for process, other := range s.members {
		switch {
		case other == nil && s.came[process]:
			gone = append(gone, process)
		case other == nil:
			absent = append(absent, process)
		case other == m:
		case s.started && m.fenced && !other.fenced, !s.started && other.answered < s.rollCall:
			slow = append(slow, process)
		}
	}
	text := sentences(describe(absent, "never came"), describe(gone, "came and left"), describe(slow, "stopped answering"))
	if absent != nil {
		return sentences(text, s.refused, s.stranger)
	}
	return text
}

// describe returns a text such as "processes 2-5,9 never came".
func describe(processes []int, predicate string) string {
	if processes == nil {
		return ""
	}
	return strings.NewReplacer("ranks", "processes", "rank", "process").Replace(ranks.Describe(processes)) + " " + predicate
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), "; ")
}
