package pml

import "fmt"

// maxListed is how many of its unreceived messages a rank can name.
const maxListed = 4

// An Unreceived is a message that no receive has matched.
type Unreceived struct {
	Comm      Context
	Source    int // in the world, or -1 if the communicator is no longer known
	Dest, Tag int
	Signature Signature
}

// sentBy describes an addressed message from a rank of the world.
func sentBy(source int, e *Envelope) Unreceived {
	return Unreceived{e.Context(), source, e.Dest(), e.Tag(), e.Signature()}
}

func (m *Matcher) unreceived(cs *commState, e *Envelope) Unreceived {
	u := Unreceived{e.Context(), -1, m.rank, e.Tag(), e.Signature()}
	if cs != nil && e.Source() < cs.members.Size() {
		u.Source = cs.members.World(e.Source())
	}
	return u
}

// recordDropped records that a message is being dropped, unless its sender learns of that.
func (m *Matcher) recordDropped(cs *commState, msg *Message) {
	switch e := &msg.Envelope; {
	case msg.Send != nil:
	case e.Context().IsCollective():
		l := leftover{Unreceived: m.unreceived(cs, e)}
		if cs != nil {
			l.failed = cs.failed
		}
		m.dropped.addLeftover(l, m.failures)
	default:
		m.dropped.addMessage(m.unreceived(cs, e))
	}
}

// Waiting returns the first messages of each context that await a receive, those
// of collectives included.
func (m *Matcher) Waiting() (waiting []Unreceived) {
	for cs := range m.allStates {
		for _, msg := range cs.unexpected {
			for listed := 0; msg != nil && listed < maxListed; listed++ {
				waiting, msg = append(waiting, m.unreceived(cs, &msg.Envelope)), msg.later()
			}
		}
	}
	return waiting
}

// Sender names the source.
func (u Unreceived) Sender() string {
	if u.Source < 0 {
		return "a rank"
	}
	return fmt.Sprint("rank ", u.Source)
}

func (u Unreceived) String() string {
	return fmt.Sprintf("%s sent tag %d to rank %d on %v", u.Sender(), u.Tag, u.Dest, u.Comm)
}
