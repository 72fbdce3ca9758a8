package actors

import (
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
)

// The states of a drain token.
const (
	free  uint32 = iota
	held         // by the goroutine that may run Receive
	dirty        // held, and the holder must drain before it lets go
)

// maxRun is how many messages a waiter receives before it looks at its requests.
const maxRun = 64

// A letter is a message in a mailbox's linked queue.
type letter struct {
	next   *letter
	body   any
	system bool
	read   chan struct{} // if not nil, closed once Receive has had the body
}

// A mailbox is an actor.Mailbox that has no goroutine and never blocks a poster.
//
// Order. A message goes to the ring only while the queue is empty, and the
// queue is read only after all that was in the ring when it was taken. A poster
// that gets the token drains both before it runs Receive on its own message. So
// messages are received in the order in which their posts returned.
//
// Wake-ups. A poster claims its slot or links its letter, and then reads watchers;
// a goroutine that is about to sleep raises watchers and then kicks. All are
// sequentially consistent atomics, and a drain waits for every claimed slot, so
// one of the two drains the message. A kick either takes the token or marks it
// dirty, and a dirty token cannot be released undrained.
// A message that nobody watches for stays until the rank next looks, or until
// its sender, who may be waiting for it to match, kicks.
type mailbox struct {
	_ [cacheLine]byte

	// Posters read these with every message, and they seldom change.
	ring     *ring        // nil until the rank first polls
	polled   atomic.Bool  // posters may use the ring; only the token's holder changes either
	watchers atomic.Int32 // who relies on posters to drain; never 0 unless polled
	queued   atomic.Int32 // letters not yet taken
	store    *pml.Store
	letters  *sync.Pool
	_        [cacheLine]byte

	token atomic.Uint32
	queue atomic.Pointer[letter] // newest first

	// The rest belongs to the token's holder.
	invoker   actor.MessageInvoker
	arrival   pml.Message   // the transient message that is being received
	transfers pml.Transfers // copies to make after releasing the token
	suspended bool
	deferred  []any // user messages that came while suspended
	rank      int   // in the world
}

func (m *mailbox) init(rank int, polled bool, store *pml.Store, letters *sync.Pool) {
	m.rank, m.store, m.letters = rank, store, letters
	if m.watchers.Store(1); polled {
		m.setPolled(true)
	}
}

// setPolled says whether the rank polls, or posters must always drain for it. It
// does nothing if another goroutine has the token.
func (m *mailbox) setPolled(polled bool) {
	if !m.acquire() {
		return
	}
	switch {
	case polled == m.polled.Load():
	case polled:
		if m.ring == nil {
			m.ring = newRing()
		}
		m.polled.Store(true)
		m.watchers.Add(-1)
	default:
		m.polled.Store(false)
		m.watchers.Add(1)
		m.drain()
	}
	m.release()
}

// RegisterHandlers implements actor.Mailbox.
func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}

// Start implements actor.Mailbox.
func (m *mailbox) Start() {}

// UserMessageCount implements actor.Mailbox. It counts the linked queue.
func (m *mailbox) UserMessageCount() int { return int(m.queued.Load()) }

// PostUserMessage implements actor.Mailbox.
func (m *mailbox) PostUserMessage(body any) { m.post(body, false) }

// PostSystemMessage implements actor.Mailbox.
func (m *mailbox) PostSystemMessage(body any) { m.post(body, true) }

func (m *mailbox) post(body any, system bool) {
	if !m.acquire() {
		m.enqueue(body, system, nil)
		m.kick()
		return
	}
	if m.ring != nil || m.queue.Load() != nil {
		m.drain()
	}
	m.invoke(body, system)
	m.release()
}

// ask posts a user message and returns once it has been received.
func (m *mailbox) ask(body any) {
	if m.acquire() {
		m.drain()
		m.invoke(body, false)
		m.release()
		return
	}
	read := make(chan struct{})
	m.enqueue(body, false, read)
	m.kick()
	<-read
}

// deliverEager is deliver, by the shortest way when that is the ring: nobody
// relies on posters to drain, and no letter would be overtaken.
func (m *mailbox) deliverEager(e *pml.Envelope, payload []byte) {
	if m.watchers.Load()|m.queued.Load() != 0 || !m.ring.push(e, payload, nil) {
		m.deliver(e, payload, nil)
	} else if m.watchers.Load() > 0 {
		m.kick()
	}
}

// deliver posts an eager message, or the offer of send. It does not keep payload.
func (m *mailbox) deliver(e *pml.Envelope, payload []byte, send *pml.Request) {
	if m.watchers.Load() > 0 && m.hand(e, payload, send) {
		return
	}
	if !m.polled.Load() || m.queued.Load() > 0 || !m.ring.push(e, payload, send) {
		m.spill(e, payload, send)
	}
	if m.watchers.Load() > 0 {
		m.kick()
	}
}

// hand is deliver by a poster that runs Receive itself. It reports false if
// another has the token.
func (m *mailbox) hand(e *pml.Envelope, payload []byte, send *pml.Request) bool {
	if !m.acquire() {
		return false
	}
	if m.ring != nil || m.queue.Load() != nil {
		m.drain()
	}
	m.arrival.Envelope, m.arrival.Payload, m.arrival.Send = *e, payload, send
	m.invoke(&m.arrival, false)
	m.arrival.Payload = nil
	m.release()
	return true
}

func (m *mailbox) spill(e *pml.Envelope, payload []byte, send *pml.Request) {
	m.enqueue(m.store.Copy(e, payload, send), false, nil)
}

func (m *mailbox) enqueue(body any, system bool, read chan struct{}) {
	l, _ := m.letters.Get().(*letter)
	if l == nil {
		l = new(letter)
	}
	l.body, l.system, l.read = body, system, read
	m.queued.Add(1)
	for {
		if l.next = m.queue.Load(); m.queue.CompareAndSwap(l.next, l) {
			return
		}
	}
}

// watch makes posters drain the mailbox, until unwatch.
func (m *mailbox) watch() {
	if m.watchers.Add(1); m.polled.Load() {
		m.kick()
	}
}

func (m *mailbox) unwatch() { m.watchers.Add(-1) }

// kick sees to it that everything posted so far is received.
func (m *mailbox) kick() {
	for {
		switch state := m.token.Load(); {
		case state == dirty || state == held && m.token.CompareAndSwap(held, dirty):
			return
		case state == free && m.acquire():
			m.drain()
			m.release()
			return
		}
	}
}

func (m *mailbox) acquire() bool { return m.token.CompareAndSwap(free, held) }

// releaseIdle is release in the common case that there is nothing more to do, and small
// enough to be inlined. It reports whether this is that case.
func (m *mailbox) releaseIdle() bool {
	return m.transfers.Empty() && m.token.CompareAndSwap(held, free)
}

// release gives up the token, and then makes the copies that Receive has left.
func (m *mailbox) release() {
	for {
		transfers := m.transfers
		m.transfers = pml.Transfers{}
		if m.token.CompareAndSwap(held, free) {
			if !transfers.Empty() {
				transfers.Run(m.rank)
			}
			return
		}
		m.transfers = transfers
		m.token.Store(held)
		m.drain()
	}
}

// isDrained reports whether all that was posted before the call is known to have been
// received. A letter leaves the count only while the token is held, so the order of the loads matters.
func (m *mailbox) isDrained() bool {
	return !m.polled.Load() && m.queued.Load() == 0 && m.token.Load() == free
}

// poll receives the next message if there is one. The caller holds the token.
func (m *mailbox) poll() bool {
	switch {
	case m.ring != nil && m.ring.ready():
		m.receiveRun(m.ring.head.slot + maxRun)
	case m.queue.Load() != nil:
		m.drain()
	default:
		return false
	}
	return true
}

// receiveRun has one call of Receive take the ring's messages that are ready and
// lie before a position. There is one at least.
func (m *mailbox) receiveRun(end uint32) {
	if !m.suspended {
		m.ring.end = end
		m.invoke(m.ring, false)
		return
	}
	m.ring.pop(&m.arrival)
	m.invoke(&m.arrival, false)
	m.ring.done()
}

// drain receives all that has been posted so far. The caller holds the token.
func (m *mailbox) drain() {
	var oldest *letter
	var taken int32
	if m.queue.Load() != nil {
		for l := m.queue.Swap(nil); l != nil; taken++ {
			l.next, oldest, l = oldest, l, l.next
		}
	}
	var claimed uint32
	if m.ring != nil {
		claimed = m.ring.claimed()
	}
	if taken > 0 {
		m.queued.Add(-taken)
	}
	for m.ring != nil && m.ring.before(claimed) {
		m.ring.await()
		m.receiveRun(claimed)
	}
	for oldest != nil {
		l := oldest
		oldest = l.next
		m.invoke(l.body, l.system)
		if l.read != nil {
			close(l.read)
		}
		*l = letter{}
		m.letters.Put(l)
	}
}

// invoke hands one message to protoactor. The caller holds the token.
func (m *mailbox) invoke(body any, system bool) {
	returned := false
	defer func() {
		if !returned {
			m.invoker.EscalateFailure(recover(), body)
		}
	}()
	switch {
	case system:
		m.invokeSystem(body)
	case m.suspended:
		m.postpone(body)
	default:
		m.invoker.InvokeUserMessage(body)
	}
	returned = true
}

func (m *mailbox) postpone(body any) {
	if message, ok := body.(*pml.Message); ok {
		body = m.store.Keep(message)
	}
	m.deferred = append(m.deferred, body)
}

func (m *mailbox) invokeSystem(body any) {
	switch body.(type) {
	case *actor.SuspendMailbox:
		m.suspended = true
	case *actor.ResumeMailbox:
		deferred := m.deferred
		m.suspended, m.deferred = false, nil
		for _, body := range deferred {
			m.invoke(body, false)
		}
	default:
		m.invoker.InvokeSystemMessage(body)
	}
}
