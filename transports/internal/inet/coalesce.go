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

// A coalescer decides which of a channel's frames are held, so that they share a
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

func (c *channel) sendCoalesced(h transports.Header, payload []byte) error {
	if err := c.lockAndQueue(h, payload); err != nil {
		return err
	}
	run := &c.coalescer
	if run.length == 0 {
		c.module.runs.push(c)
	}
	hold := run.extendRun()
	switch {
	case !hold || len(c.queue.frames) >= maxHeld:
		c.pushAndUnlock()
		return nil
	case run.timer == nil:
		run.timer = time.AfterFunc(holdTime, func() {
			c.mu.Lock()
			c.pushHeldAndUnlock()
		})
	case !run.holding:
		run.timer.Reset(holdTime)
	}
	run.holding = true
	c.mu.Unlock()
	return nil
}

func (c *channel) pushHeldAndUnlock() {
	if c.coalescer.holding {
		c.pushAndUnlock()
	} else {
		c.mu.Unlock()
	}
}

// Flush ends the runs of all channels, and writes what they hold. Like Send, it
// may call a done function or an Inbox's Lost.
func (m *module) Flush() {
	for m.runs.any.Load() {
		c := m.runs.pop()
		if c != nil {
			c.mu.Lock()
			c.coalescer.endRun()
			c.pushHeldAndUnlock()
		}
	}
}

// openRuns has the channels whose run has begun. Its lock comes after theirs.
type openRuns struct {
	any      atomic.Bool // channels is not empty
	mu       sync.Mutex
	channels []*channel
}

func (r *openRuns) push(c *channel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.channels = append(r.channels, c)
	r.any.Store(true)
}

// pop returns nil if another goroutine has taken the last.
func (r *openRuns) pop() (c *channel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.channels) - 1; last >= 0 {
		c, r.channels = r.channels[last], r.channels[:last]
		r.any.Store(last > 0)
	}
	return c
}
