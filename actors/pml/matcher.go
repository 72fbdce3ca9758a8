package pml

import "cmp"

// A Matcher pairs the receives of one rank with the messages sent to it, by
// MPI's rules: a message takes the earliest posted receive that accepts it, and
// a receive takes the earliest such message. Only one goroutine at a time may
// call its methods.
//
// Both sides are hashed by context, source and tag, so a match takes constant time, amortized.
// Receives wait unhashed in the posted queue until a message comes out of turn.
type Matcher struct {
	pool       *Pool
	onTransfer func()
	rank       int        // in the world
	Simulation Simulation // or nil
	arrivals   uint64
	visits     uint64 // to messages and requests, by the loops that could be long; tests bound it

	posted     postedQueue    // the receives that came after all that are hashed
	hashed     table[Request] // the earlier ones
	posts      uint64         // numbers those
	wild       int            // how many of them have a wildcard
	unexpected messageTable
	wildcards  *wildcardIndex // nil until a search needs it
	probes     table[Request]
	pending    *pendingIndex // nil until a revocation or a failure needs it

	world    commState
	states   map[Context]*commState // the other communicators
	recent   *commState             // the one of those that was last looked up
	creating int                    // communicators whose id this rank has yet to learn
	early    []Context              // the states made meanwhile
	freed    []Context              // the latest to be dropped
	closed   error                  // why receives are refused
	aborted  bool                   // messages are refused too
	Recovery bool                   // the job outlives its ranks

	failures     *Failures
	subscription Subscription // nil if it is to all failures
	dropped      *Dropped

	Loans     Loans
	Transfers Transfers
}

// Init readies m. It appends a large copy to Transfers rather than make it, and then calls onTransfer.
func (m *Matcher) Init(rank int, pool *Pool, dropped *Dropped, onTransfer func()) {
	m.rank, m.pool, m.dropped, m.onTransfer = rank, pool, dropped, onTransfer
	m.world.open, m.recent = true, &m.world
}

// Rank returns that of the matcher, in the world.
func (m *Matcher) Rank() int { return m.rank }

// Post starts a receive or a probe.
func (m *Matcher) Post(r *Request) {
	cs := m.recent
	if cs.id != r.Envelope.Context().ID() || *cs.queue(r.Envelope.Context()) != nil || !cs.open || cs.revoked != nil ||
		m.closed != nil || m.failures != nil || r.Mode >= Probe {
		m.search(r)
	} else {
		m.posted.append(r)
	}
}

// search is Post for a request that may complete at once.
func (m *Matcher) search(r *Request) {
	if m.subscription != nil {
		m.catchUp()
	}
	cs := m.stateOf(r.Envelope.Context())
	if err := m.refusal(cs); err != nil {
		r.Complete(err)
		return
	}
	msg := *cs.queue(r.Envelope.Context())
	if msg != nil && !r.Envelope.accepts(&msg.Envelope) {
		msg = m.earliest(msg, &r.Envelope)
	}
	if msg != nil && m.Simulation != nil {
		msg = m.choose(msg, &r.Envelope)
	}
	if m.failures != nil && m.endsByFailure(cs, r, msg) {
		return
	}
	switch {
	case msg != nil && r.Mode >= Probe:
		m.describe(r, msg)
		r.Complete(nil)
	case msg != nil:
		m.dequeue(cs, msg)
		m.deliver(r, msg)
	case r.Mode == Peek:
		r.Size = -1
		r.Complete(nil)
	case r.Mode == Probe:
		m.hash(&m.probes, r)
	default:
		m.posted.append(r)
	}
}

// Arrive takes a message.
func (m *Matcher) Arrive(msg *Message) {
	m.arrivals++
	if r := m.match(&msg.Envelope); r != nil {
		m.deliver(r, msg)
		return
	}
	cs, err := m.admit(msg.Envelope.Context())
	if err == nil && m.failures != nil {
		m.Widen()
		err = m.rejection(cs, msg)
	}
	if err != nil || m.closed != nil && !msg.isAwaited() {
		if err == nil || err == errReceiverFreed { //nolint:errorlint // as admit returns it
			m.recordDropped(cs, msg)
		}
		m.refuse(msg, cmp.Or(err, m.closed))
		return
	}
	if !msg.kept {
		msg = m.pool.Copy(msg)
	}
	m.enqueue(cs, msg)
	if m.probes.keys > 0 {
		m.completeProbes(msg)
	}
}

// completeProbes completes those that accept msg.
func (m *Matcher) completeProbes(msg *Message) {
	e := &msg.Envelope
	for _, p := range [...]uint64{e[2], pair(AnySource, e.Tag()), pair(e.Source(), AnyTag), pair(AnySource, AnyTag)} {
		for r := m.probes.oldest(key{e[0], p}); r != nil; r = m.probes.oldest(key{e[0], p}) {
			m.visits++
			m.unhash(&m.probes, r)
			m.describe(r, msg)
			r.Complete(nil)
		}
	}
}

// Arrivals returns how many messages have arrived.
func (m *Matcher) Arrivals() uint64 { return m.arrivals }

// Withdraw completes r with cause unless it has matched. It is a receive or a
// probe of this rank, or a send to it.
func (m *Matcher) Withdraw(r *Request, cause error) {
	m.hashPosted()
	switch {
	case r.node.owner != nil && r.Mode == Probe:
		m.unhash(&m.probes, r)
		r.Complete(cause)
	case r.node.owner != nil:
		m.unpost(r)
		r.Complete(cause)
	case r.unexpected != nil:
		m.withdrawSend(r.unexpected, cause)
	}
}

// receiver returns the earliest receive in the table that accepts e.
func (m *Matcher) receiver(e *Envelope) *Request {
	best := m.hashed.oldest(e.key())
	if m.wild == 0 {
		return best
	}
	for _, p := range [...]uint64{pair(AnySource, e.Tag()), pair(e.Source(), AnyTag), pair(AnySource, AnyTag)} {
		if r := m.hashed.oldest(key{e[0], p}); r != nil && (best == nil || r.order < best.order) {
			best = r
		}
	}
	return best
}

func (m *Matcher) unpost(r *Request) {
	m.unhash(&m.hashed, r)
	if r.Envelope.wild() {
		m.wild--
	}
}

// refuse drops a message, and fails its send if that is still waiting.
func (m *Matcher) refuse(msg *Message, cause error) {
	send := msg.Send
	if m.Recovery && cause == errReceiverFreed && msg.Envelope.Context().IsCollective() { //nolint:errorlint // as admit returns it
		// The rank is failing, or has met a failure. That will tell the sender, who must not revoke.
		cause = nil
	}
	m.pool.discard(msg)
	if send != nil {
		send.finishSend(cause)
	}
}
