// Package mailbox is the mailbox of an actor that has no goroutine.
//
// A mailbox has a lock, the token. The goroutine that holds it may use the actor's state, and runs the
// actor's Receive on what has been posted.
//
// Posting never blocks. While the receiver polls, a sender puts its message in the receiver's FIFO. If
// the receiver is parked or has no FIFO, the sender takes the receiver's token and matches the message
// itself. If that token is taken or the FIFO is full, the message goes to a linked queue, in order. If
// the receiver is computing, a sender that waits for it calls [Mailbox.Kick], which processes the
// receiver's mailbox.
//
// A FIFO grows as it is used, to at most 2 MiB of payloads. The FIFOs do not count against the
// parameter unexpected_limit. Together they may take a further quarter of that limit, but each gets at
// least 128 KiB. They are not used if the limit is below 4 MiB.
package mailbox

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fifo"
)

// The bits of a token. The last two keep it from being released in one step.
const (
	free   uint32 = 0
	held   uint32 = 1 // by one goroutine
	dirty  uint32 = 2 // the holder must drain the mailbox before it lets go
	copies uint32 = 4 // it must make the matcher's transfers afterwards
)

// A Mailbox is an actor.Mailbox that never blocks a poster. It has a linked queue for any
// message, and, while its rank polls, a FIFO for the envelopes of MPI's messages.
//
// Order. An envelope goes to the FIFO only while the queue is empty, and the queue is
// read only after all that was in the FIFO when it was taken. A poster that gets the
// token drains both before it has its own message received. So messages are received in
// the order in which their posts returned.
//
// Wake-ups. A poster claims its slot or links its entry, and then reads watched; a
// goroutine that is about to park sets watched and then drains. All are sequentially
// consistent, and a drain waits for every claimed slot, so one of the two receives the
// message. Kick either takes the token or marks it dirty, and a dirty token cannot be
// released undrained. An envelope that nobody watches for stays until the rank next
// polls, or until its sender, who may be waiting for it to match, kicks.
type Mailbox struct {
	_ [fifo.CacheLine]byte

	// Posters read these with every message, and they seldom change.
	fifo    *envelopes   // nil until the rank first polls
	polled  atomic.Bool  // the rank does
	watched atomic.Bool  // posters must drain, and leave the FIFO alone; always so unless polled
	queued  atomic.Int32 // entries not yet taken
	shared  *Shared
	_       [fifo.CacheLine]byte

	token   atomic.Uint32
	waiters atomic.Int32          // goroutines in Lock
	queue   atomic.Pointer[entry] // newest first

	spinTurn sync.Mutex // see awaitToken

	// The rest belongs to the token's holder.
	watchers int
	Matcher  pml.Matcher
	arrival  pml.Message // the transient message that is being received
	actor    actor.MessageInvoker
}

// Shared is what the mailboxes of one process share.
type Shared struct {
	Pool    *pml.Pool
	Dropped pml.Dropped
	// FIFOShare is the bytes that the arena of one rank's FIFO should not exceed.
	FIFOShare int
}

// Init readies the mailbox of a rank of the world.
func (m *Mailbox) Init(rank int, shared *Shared) {
	m.shared = shared
	m.watched.Store(true)
	m.Matcher.Init(rank, shared.Pool, &shared.Dropped, func() { m.token.Or(copies) })
}

// RegisterHandlers implements actor.Mailbox.
func (m *Mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.actor = invoker
}

// Start implements actor.Mailbox.
func (m *Mailbox) Start() {}

// TryLock takes the token if it is free.
func (m *Mailbox) TryLock() bool { return m.token.CompareAndSwap(free, held) }

// Lock takes the token. The caller must hold no other.
func (m *Mailbox) Lock() {
	if !m.TryLock() {
		m.awaitToken()
	}
}

// awaitToken spins. A holder that polls lets go when it sees a waiter, and no other keeps the token for
// long, unless it is preempted. Thousands may come meanwhile, as when one context cancels as many
// requests. So beyond the first few, waiters take turns to spin.
func (m *Mailbox) awaitToken() {
	const maxSpinning = 4
	takesTurns := m.waiters.Add(1) > maxSpinning
	for taken := false; !taken; taken = m.TryLock() {
		if takesTurns {
			m.spinTurn.Lock()
			m.spinUntilFree()
			m.spinTurn.Unlock() // which may yield, and so comes before the token
		} else {
			m.spinUntilFree()
		}
	}
	m.waiters.Add(-1)
}

func (m *Mailbox) spinUntilFree() {
	const loadsPerYield = 256
	for loads := 1; m.token.Load() != free; loads++ {
		if loads%loadsPerYield == 0 {
			runtime.Gosched()
		}
	}
}

// Unlock gives up the token, and then makes the copies that the matcher has left.
func (m *Mailbox) Unlock() {
	if !m.token.CompareAndSwap(held, free) {
		m.drainAndUnlock()
	}
}

func (m *Mailbox) drainAndUnlock() {
	for {
		if m.token.Swap(held)&dirty != 0 {
			m.Drain()
		}
		transfers := m.Matcher.Transfers
		m.Matcher.Transfers = pml.Transfers{}
		if m.token.CompareAndSwap(held, free) {
			transfers.Run(m.Matcher.Rank())
			return
		}
		m.Matcher.Transfers = transfers
	}
}

// HasCopies reports whether Unlock has some to make. The caller holds the token.
func (m *Mailbox) HasCopies() bool { return m.token.Load()&copies != 0 }

// Contended reports whether the caller, who holds the token, should release it: Unlock has work
// to do, or another goroutine wants the token.
func (m *Mailbox) Contended() bool { return m.token.Load() != held || m.waiters.Load() > 0 }

// Kick sees to it that everything posted so far is received.
func (m *Mailbox) Kick() {
	for {
		switch state := m.token.Load(); {
		case state&dirty != 0 || state != free && m.token.CompareAndSwap(state, state|dirty):
			return
		case state == free && m.TryLock():
			m.Drain()
			m.Unlock()
			return
		}
	}
}

// Watch makes posters drain the mailbox, until Unwatch. The caller of either holds the token.
func (m *Mailbox) Watch() {
	m.watchers++
	m.publish()
}

// Unwatch ends one Watch.
func (m *Mailbox) Unwatch() {
	m.watchers--
	m.publish()
}

// Polled reports whether the rank polls, so that messages may wait for it in the FIFO.
func (m *Mailbox) Polled() bool { return m.polled.Load() }

// SetPolled changes that. The caller holds the token.
func (m *Mailbox) SetPolled(polled bool) {
	if polled && m.fifo == nil {
		m.fifo = newEnvelopes(m.shared.FIFOShare)
	}
	m.polled.Store(polled)
	m.publish()
}

// publish brings watched up to date.
func (m *Mailbox) publish() {
	watched := m.watchers > 0 || !m.polled.Load()
	if watched == m.watched.Load() {
		return
	}
	m.watched.Store(watched)
	if watched {
		m.Drain()
	}
}
