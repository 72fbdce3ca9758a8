package rdma

// Everything here is called with the module's draining.

// complete acts on a completion. Its ID tells what has completed.
func (m *Module) complete(c *Completion) {
	m.mu.Lock()
	if c.ID < m.buffers.firstID {
		<-m.endpoints[c.ID].greetingOut // one that has failed is as one that is lost
		m.mu.Unlock()
	} else if b := m.buffers.byID(c.ID); b.receiving {
		m.completeReceive(b, c)
	} else {
		b.endpoint.completeRequest(b, c.Err)
	}
}

// completeRequest acts on the completion of a send, a write or a read, and releases mu.
func (e *endpoint) completeRequest(b *buffer, err error) {
	m := e.module
	if err != nil {
		e.stop(err)
	}
	var t transfer
	finished := false
	if e.err == nil && b.transfer != nil { // after a stop the memory may be its owner's again
		copy(b.copyTo, b.Bytes)
		t, finished = e.advance(b.transfer)
	}
	e.putBuffer(b)
	m.feedStarved()
	e.flush()
	m.unlock()
	if finished {
		e.finishTransfer(&t)
	}
}

// completeReceive acts on what has come into a buffer and posts that again. It releases mu.
func (m *Module) completeReceive(b *buffer, c *Completion) {
	e := b.endpoint
	if c.From != nil {
		e = c.From.endpoint
	}
	var data []byte
	if c.Err == nil {
		data = b.Bytes[min(m.described.Prefix, c.Size):c.Size]
	}
	var msg message
	switch {
	case isGreeting(data):
		m.greeted(data)
	case e == nil: // it is a stranger's
	case c.Err != nil:
		e.stop(c.Err)
	case msg.parse(data) != nil || !e.admits(&msg):
		e.stop(errMessage)
	case e.err == nil:
		e.receive(b, &msg)
		return
	}
	m.repost(b)
	m.mu.Unlock()
}

// admits reports whether the peer was entitled to send a message.
func (e *endpoint) admits(msg *message) bool {
	return e.proven && e.credits+msg.credits <= maxWindow && (msg.kind == pulse || e.owed < e.window)
}

// receive takes a message of a live endpoint, and releases mu.
func (e *endpoint) receive(b *buffer, msg *message) {
	m := e.module
	e.detector.Heard()
	if msg.credits > 0 {
		e.credits += msg.credits
		e.flush()
	}
	costly := msg.kind != pulse
	e.used = e.used || costly && msg.kind != probe
	widen := costly && e.wantsWidening()
	m.unlock()

	err := e.deliver(msg)
	if err == nil && widen {
		err = e.widen()
	}

	m.mu.Lock()
	if err != nil {
		e.stop(err)
	}
	m.repost(b)
	if costly {
		e.owed++
		e.flush()
	}
	m.unlock()
}

func (e *endpoint) deliver(msg *message) error {
	switch msg.kind {
	case frame:
		return e.inbox.Send(msg.header, msg.payload)
	case announce, offer, chunk:
		return e.place(msg)
	case taken:
		return e.receiveTaken(msg)
	case probe:
		e.receiveProbe()
	}
	return nil
}

// repost has a buffer receive again, if it is still wanted. The caller holds mu.
func (m *Module) repost(b *buffer) {
	if m.retireReceive(b) {
		return
	}
	switch err := m.expect(b); {
	case err == nil:
	case b.endpoint != nil:
		b.endpoint.stop(err)
	default:
		m.stop(err)
	}
}
