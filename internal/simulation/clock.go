package simulation

import (
	"context"
	"math"
	"time"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/platform"
)

// Epoch is when every run begins.
var Epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A clock is the virtual time, and what is to happen later.
type clock struct {
	now            time.Duration
	timeline       heap // by time, and then as the seed has it
	faults         heap // likewise, but these go first at their instant
	flows          *platform.Network[*lane]
	blockSize      int // in ranks
	blockMask      uint64
	ended          []*lane // room for those whose flows end at one instant
	busy, patience int     // the steps since the clock has last moved for want of any, and how many it allows
	flowing        int
	idle           int // the timers on the timeline that are a poll's, or have been stopped
}

// after returns the time when d has passed. The clock stops at its limit, after 292 years.
func (c *clock) after(d time.Duration) time.Duration { return c.now + min(d, math.MaxInt64-c.now) }

// expects reports whether anything but a poll is to happen later.
func (c *clock) expects() bool { return len(c.timeline)-c.idle+len(c.faults)+c.flowing > 0 }

// isDue reports whether the first step of h is.
func (c *clock) isDue(h heap) bool { return len(h) > 0 && h[0].major <= int64(c.now) }

// pop takes the first step off the timeline.
func (c *clock) pop() step {
	st := c.timeline.pop()
	if t, isTimer := st.(*timer); isTimer {
		if t.expired = true; t.idle {
			c.idle--
		}
	}
	return st
}

// at puts a step for a rank on the timeline.
//
// The seed orders the steps of one instant, but keeps those of a block of neighbouring hosts together.
// The memory of their ranks is adjacent, and a large job spends most of its time in cache misses.
func (s *Scheduler) at(t time.Duration, rank int, st step) {
	block := uint64(max(rank, 0)/s.clock.blockSize) ^ s.clock.blockMask
	s.clock.timeline.push(entry{int64(t), block<<32 | uint64(s.random.Uint32()), st, rank})
}

// minBlock is the fewest ranks of such a block.
const minBlock = 32

// advance moves the clock to when something happens next, or reports that nothing does.
func (s *Scheduler) advance() bool {
	c := &s.clock
	c.dropStopped()
	next, found := c.flows.Next()
	for _, h := range [...]heap{c.timeline, c.faults} {
		if len(h) > 0 && (!found || h[0].major < int64(next)) {
			next, found = time.Duration(h[0].major), true
		}
	}
	if !found {
		return false
	}
	c.busy = 0
	s.moveClock(next)
	return true
}

// An instant has at most patientSteps, and patientStepsPerRank for each rank, if something is to happen later.
const (
	patientSteps        = 1 << 15
	patientStepsPerRank = 256
)

// hurry counts a step. Ranks whose messages take no time could keep each other busy for ever, while they
// wait for something that comes later. So after too many steps the clock moves, each time twice as far.
func (s *Scheduler) hurry() {
	c := &s.clock
	if c.busy++; c.busy%c.patience != 0 {
		return
	}
	if !c.expects() {
		c.busy = 0
		return
	}
	s.moveClock(c.after(pollTime << min(s.quickDoublings()+c.busy/c.patience, maxDoublings)))
}

// moveClock sets it, and ends the flows that are over by then.
func (s *Scheduler) moveClock(next time.Duration) {
	c := &s.clock
	c.now = next
	c.ended = c.ended[:0]
	for l, ended := c.flows.Pop(next); ended; l, ended = c.flows.Pop(next) {
		c.ended = append(c.ended, l)
	}
	c.flowing -= len(c.ended)
	for i, l := range c.ended {
		if i+lanesAhead < len(c.ended) {
			memory.Prefetch(memory.RegionOf(c.ended[i+lanesAhead]))
		}
		l.transmitted(s)
		l.transmit(s)
	}
}

// dropStopped keeps the clock from moving for a timer that has been stopped.
func (c *clock) dropStopped() {
	for len(c.timeline) > 0 {
		if t, isTimer := c.timeline[0].step.(*timer); !isTimer || t.waiter.parked {
			return
		}
		c.pop()
	}
}

// Elapsed returns the virtual time since Epoch.
func (s *Scheduler) Elapsed() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock.now
}

// Now returns the virtual time, to a goroutine that may be waiting for that to pass.
func (s *Scheduler) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn.polling.readClock = true
	return Epoch.Add(s.clock.now)
}

// Inject has f, which must not wait, called at a time since Epoch, before anything else of that instant.
func (s *Scheduler) Inject(at time.Duration, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock.faults.push(entry{int64(at), s.random.Uint64(), &event{call: f}, NoRank})
}

// A timer is the step that ends a Sleep or a Poll. It is stopped once its waiter is not parked.
type timer struct {
	waiter  *Waiter
	idle    bool // it is counted in clock.idle until it has expired
	expired bool
}

func (t *timer) owner() *thread { return t.waiter.owner() }

func (t *timer) take(s *Scheduler) bool {
	if !t.idle {
		s.clock.busy = 0
		s.alert(t.waiter.rank)
	}
	if !t.waiter.parked {
		return false
	}
	t.waiter.parked = false
	return t.waiter.take(s)
}

// Sleep waits for d to pass. It reports false if ctx, which may be nil, ends first.
func (s *Scheduler) Sleep(ctx context.Context, d time.Duration) bool {
	s.mu.Lock()
	t := &timer{waiter: s.yielder()}
	s.at(s.clock.after(d), s.turn.rank, t)
	t.waiter.parked = true
	if ctx == nil {
		t.waiter.suspend()
		return true
	}
	watch := s.contexts.add(ctx, func() {
		if t.waiter.unpark() && !t.expired {
			t.idle = true
			s.clock.idle++
		}
	})
	t.waiter.suspend()
	return s.stop(watch)
}
