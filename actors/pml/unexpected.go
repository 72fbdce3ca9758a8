package pml

// The unexpected queue holds each message twice: in the matcher's table, by its envelope, and in
// its communicator's list, in order of arrival.

func (m *Matcher) enqueue(cs *commState, msg *Message) {
	m.unexpected.push(msg.Envelope.key(), &msg.node, msg)
	msg.prev, msg.next = cs.last, nil
	if cs.last == nil {
		cs.first = msg
	} else {
		cs.last.next = msg
	}
	cs.last = msg
	if msg.Send != nil {
		msg.Send.unexpected = msg
	}
}

func (m *Matcher) dequeue(cs *commState, msg *Message) {
	m.unexpected.remove(&msg.node)
	if msg.prev == nil {
		cs.first = msg.next
	} else {
		msg.prev.next = msg.next
	}
	if msg.next == nil {
		cs.last = msg.prev
	} else {
		msg.next.prev = msg.prev
	}
	if msg.Send != nil {
		msg.Send.unexpected = nil
	}
}

// earliest returns the earliest unexpected message that pattern accepts.
func (m *Matcher) earliest(cs *commState, pattern *Envelope) *Message {
	if !pattern.wild() {
		return m.unexpected.oldest(pattern.key())
	}
	msg := cs.first
	for msg != nil && !pattern.accepts(&msg.Envelope) {
		msg = msg.next
	}
	return msg
}
