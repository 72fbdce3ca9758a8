package pml

// The failure of a rank cancels its unfinished sends, but not the later ones that it has completed. A
// receive must not take such a later message for the cancelled one. So the RTS leaves a placeholder
// in the unexpected queue, which fails the receive that matches it if a message of its tag follows.

// leavesPlaceholder reports whether a message that is being refused with cause does.
func (m *Matcher) leavesPlaceholder(msg *Message, cause error) bool {
	failed, isFailure := cause.(needed) //nolint:errorlint // as rejection returns it
	c := msg.Envelope.Context()
	return isFailure && int(failed) != m.rank && c == c.ID()
}

// makePlaceholder ends the send of an RTS with cause, and leaves the message where it is.
func (msg *Message) makePlaceholder(cause error) {
	send := msg.Send
	msg.Send, msg.placeholder, send.unexpected = &Request{Err: cause}, true, nil
	send.finishSend(cause)
}

// withdrawSend is Withdraw for a send whose RTS is msg. Learn has usually dealt with that of a failed
// rank, but cannot before the communicator has its members.
func (m *Matcher) withdrawSend(msg *Message, cause error) {
	if in := msg.Send.remote; in != nil && in.senderFailure != nil {
		cause = in.senderFailure
	}
	if m.leavesPlaceholder(msg, cause) {
		msg.makePlaceholder(cause)
		return
	}
	m.dequeue(m.stateOf(msg.Envelope.Context()), msg)
	m.refuse(msg, cause)
}

// meetPlaceholder is search for a receive or a probe whose earliest match is a placeholder.
func (m *Matcher) meetPlaceholder(cs *commState, r *Request, first *Message) {
	drop := func(msg *Message) {
		m.dequeue(cs, msg)
		m.pool.discard(msg)
	}
	for msg, last := first, first.places[byEnvelope].prev; msg != last; m.visits++ {
		if msg = msg.places[byEnvelope].next; !msg.placeholder {
			cause := first.Send.Err
			drop(first)
			r.Complete(cause)
			return
		}
	}
	// Nothing could be mistaken for these, so a receive from AnySource need not fail on them.
	for e := first.Envelope; first != nil; first = m.unexpected.oldest(byEnvelope, &e) {
		drop(first)
	}
	m.search(r)
}
