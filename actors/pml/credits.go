package pml

import (
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/transports"
)

// credits is the flow control of eager messages on a link, in both directions.
// Each side may have sent window bytes more than the other has credited. What
// is reported and credited only grows, so credits may cross or overtake each other.
type credits struct {
	window int64

	spent, credited atomic.Int64 // as the sender

	// As the receiver.
	posted, taken atomic.Int64 // by Arrived and by Taken
	held          atomic.Int64 // of both, in the Pool
	reported      atomic.Int64 // the last credit sent
}

func (c *credits) arrived() int64 { return c.posted.Load() + c.taken.Load() }

func (c *credits) isDue() bool { return c.arrived()-c.reported.Load() >= c.window/creditsPerWindow }

func (c *credits) spend(bytes int64) bool {
	if c.spent.Add(bytes)-c.credited.Load() > c.window {
		c.spent.Add(-bytes)
		return false
	}
	return true
}

func (c *credits) refund(total int64) {
	for old := c.credited.Load(); total > old && !c.credited.CompareAndSwap(old, total); {
		old = c.credited.Load()
	}
}

// Adopt marks an eager message from the peer, once its destination has been
// read, so that the Pool charges it to this link.
func (l *Link) Adopt(e *Envelope) {
	race.Acquire()
	e.Address(relayed, l.process, e.Count())
}

// Arrived counts an eager message that has been posted to its rank.
func (l *Link) Arrived(size int) {
	l.credits.posted.Add(cost(capacity(size)))
	if l.credits.isDue() {
		l.credit()
	}
}

// Taken is Arrived without a locked instruction, for the calls of an extension.Receiver, which come one at a time.
func (l *Link) Taken(size int) {
	c := &l.credits
	memory.Release64(&c.taken, c.taken.Load()+cost(capacity(size)))
	if c.isDue() {
		l.credit()
	}
}

const creditsPerWindow = 8

// credit gives the peer back what is no longer held, if that is worth a frame. That takes the
// rail of the messages to this process's first rank, which is the likeliest to have connected.
func (l *Link) credit() {
	c := &l.credits
	reported := c.reported.Load()
	total := c.arrived() - c.held.Load()
	if total-reported >= max(c.window/creditsPerWindow, 1) && c.reported.CompareAndSwap(reported, total) {
		l.send(l.host.FirstRank(), transports.Header{uint64(total), 0, 0, uint64(credit)}, nil)
	}
}

func (l *Link) hold(bytes int64) {
	l.credits.held.Add(bytes)
	if bytes < 0 {
		l.credit()
	}
}
