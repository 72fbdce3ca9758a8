package inet

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

var (
	_ extension.CoalescingEndpoint = (*endpoint)(nil)
	_ extension.CoalescingModule   = (*module)(nil)
	_ extension.CoalescingModule   = pollingModule{}
)

const (
	// promptSends is how many frames of each run are never held.
	promptSends = 4
	// Held frames are written once maxHeld bytes are queued, or after holdTime.
	maxHeld  = 60 << 10
	holdTime = 200 * time.Microsecond
	// A sender that pauses for longer than maxPause turns coalescing off for backOffRuns.
	maxPause    = time.Millisecond
	backOffRuns = 16
)

// A coalescer decides which of an endpoint's frames are held, so that they share a
// system call. A run is the calls of SendCoalesced since the module's last Flush,
// and it is long if it has more than promptSends.
//
// While a process computes on all its threads, the timer that writes held frames
// may be tens of milliseconds late. So frames are held only after a long run has
// ended without a pause, and a pause starts a back-off.
//
// The clock is read once for each write, not for each frame. A pause is therefore
// measured from the oldest held frame, which is the one that it delays most.
type coalescer struct {
	length  int       // of the run
	last    time.Time // the latest reading of the clock
	credit  int       // frames are held while it is above 0
	holding bool      // some are, and timer is set
	timer   *time.Timer
}

// extendRun counts a frame, and reports whether to hold it.
func (c *coalescer) extendRun() (hold bool) {
	c.length++
	if c.length <= promptSends {
		return false
	}
	if !c.holding {
		now := time.Now()
		if c.length > promptSends+1 && now.Sub(c.last) > maxPause {
			c.credit = -backOffRuns
		}
		c.last = now
	}
	return c.credit > 0
}

func (c *coalescer) endRun() {
	switch {
	case c.length <= promptSends:
	case time.Since(c.last) > maxPause:
		c.credit = -backOffRuns
	default:
		c.credit = min(c.credit+1, 1)
	}
	c.length = 0
}

func (c *coalescer) stopHolding() {
	if c.holding {
		c.holding = false
		c.timer.Stop()
	}
}

// SendCoalesced is Send for a sender that will call the module's Flush before it
// waits. The frame may be held until then, or until the next Send.
func (e *endpoint) SendCoalesced(h transports.Header, payload []byte) error {
	if err := e.lockAndQueue(h, payload); err != nil {
		return err
	}
	c := &e.coalescer
	if c.length == 0 {
		e.module.runs.push(e)
	}
	hold := c.extendRun()
	switch {
	case !hold || len(e.queue.frames) >= maxHeld:
		e.pushAndUnlock()
		return nil
	case c.timer == nil:
		c.timer = time.AfterFunc(holdTime, func() {
			e.mu.Lock()
			e.pushHeldAndUnlock()
		})
	case !c.holding:
		c.timer.Reset(holdTime)
	}
	c.holding = true
	e.mu.Unlock()
	return nil
}

func (e *endpoint) pushHeldAndUnlock() {
	if e.coalescer.holding {
		e.pushAndUnlock()
	} else {
		e.mu.Unlock()
	}
}

// Flush ends the runs of all endpoints, and writes what they hold. Like Send, it
// may call a done function or an Inbox's Lost.
func (m *module) Flush() {
	for m.runs.any.Load() {
		e := m.runs.pop()
		if e != nil {
			e.mu.Lock()
			e.coalescer.endRun()
			e.pushHeldAndUnlock()
		}
	}
}

// openRuns has the endpoints whose run has begun. Its lock comes after theirs.
type openRuns struct {
	any       atomic.Bool // endpoints is not empty
	mu        sync.Mutex
	endpoints []*endpoint
}

func (r *openRuns) push(e *endpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endpoints = append(r.endpoints, e)
	r.any.Store(true)
}

// pop returns nil if another goroutine has taken the last.
func (r *openRuns) pop() (e *endpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.endpoints) - 1; last >= 0 {
		e, r.endpoints = r.endpoints[last], r.endpoints[:last]
		r.any.Store(last > 0)
	}
	return e
}
