package mailbox

// An entry is a message in a mailbox's linked queue.
type entry struct {
	next     *entry
	message  any
	system   bool
	received chan struct{} // if not nil, closed once Receive has had the message
}

// UserMessageCount implements actor.Mailbox. It counts the linked queue.
func (m *Mailbox) UserMessageCount() int { return int(m.queued.Load()) }

// PostUserMessage implements actor.Mailbox.
func (m *Mailbox) PostUserMessage(message any) { m.post(message, false) }

// PostSystemMessage implements actor.Mailbox.
func (m *Mailbox) PostSystemMessage(message any) { m.post(message, true) }

func (m *Mailbox) post(message any, system bool) {
	if !m.TryLock() {
		m.enqueue(message, system, nil)
		m.Kick()
		return
	}
	m.Drain()
	m.invoke(message, system)
	m.Unlock()
}

// Ask posts a user message and returns once it has been received. The caller holds no token.
func (m *Mailbox) Ask(message any) {
	if m.TryLock() {
		m.Drain()
		m.invoke(message, false)
		m.Unlock()
		return
	}
	received := make(chan struct{})
	m.enqueue(message, false, received)
	m.Kick()
	<-received
}

func (m *Mailbox) enqueue(message any, system bool, received chan struct{}) {
	e, _ := m.shared.entries.Get().(*entry)
	if e == nil {
		e = new(entry)
	}
	e.message, e.system, e.received = message, system, received
	m.queued.Add(1)
	for {
		e.next = m.queue.Load()
		if m.queue.CompareAndSwap(e.next, e) {
			return
		}
	}
}

// Drain receives all that has been posted so far. The caller holds the token.
func (m *Mailbox) Drain() {
	if m.fifo != nil || m.queue.Load() != nil {
		m.drain()
	}
}

func (m *Mailbox) drain() {
	var oldest *entry
	var taken int32
	if m.queue.Load() != nil {
		for e := m.queue.Swap(nil); e != nil; taken++ {
			e.next, oldest, e = oldest, e, e.next
		}
	}
	var claimed uint32
	if m.fifo != nil {
		claimed = m.fifo.consumer.Claimed()
	}
	if taken > 0 {
		m.queued.Add(-taken)
	}
	for m.fifo != nil && m.fifo.consumer.Before(claimed) {
		m.fifo.await()
		m.ReceiveEnvelopes(0)
	}
	for oldest != nil {
		e := oldest
		oldest = e.next
		m.invoke(e.message, e.system)
		if e.received != nil {
			close(e.received)
		}
		*e = entry{}
		m.shared.entries.Put(e)
	}
}
