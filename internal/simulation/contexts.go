package simulation

import (
	"context"
	"time"
)

// contexts holds those whose end is awaited. Package context tells of an end only on a goroutine of its
// own, at no fixed step. So the scheduler looks at them in turn: at one before each step, at
// contextsPerInstant before the clock moves, and at all before it finds that nothing can happen.
type contexts struct {
	watches []*watch
	next    int
}

const contextsPerInstant = 64

// A watch is one wait for the end of a context.
type watch struct {
	ctx   context.Context
	ended func() // called with mu
	index int    // in watches, or -1
}

func (c *contexts) add(ctx context.Context, ended func()) *watch {
	w := &watch{ctx, ended, len(c.watches)}
	c.watches = append(c.watches, w)
	return w
}

func (c *contexts) remove(w *watch) {
	last := len(c.watches) - 1
	c.watches[w.index], c.watches[last].index = c.watches[last], w.index
	c.watches[last], c.watches, w.index = nil, c.watches[:last], -1
}

// stop removes w, and reports whether that is in time to keep its function from being called.
func (s *Scheduler) stop(w *watch) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.index < 0 {
		return false
	}
	s.contexts.remove(w)
	return true
}

// lookAtContexts reports whether any of the next n has ended.
func (s *Scheduler) lookAtContexts(n int) (found bool) {
	c := &s.contexts
	for range min(n, len(c.watches)) {
		if c.next--; c.next < 0 || c.next >= len(c.watches) {
			c.next = len(c.watches) - 1
		}
		if w := c.watches[c.next]; w.ctx.Err() != nil {
			c.remove(w)
			w.ended()
			found = true
		}
	}
	return found
}

// AfterFunc is that of package context. The function runs as a goroutine of a rank.
func (s *Scheduler) AfterFunc(ctx context.Context, rank int, f func()) (stop func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.contexts.add(ctx, func() { s.spawn(rank, f) })
	return func() bool { return s.stop(w) }
}

// NoticeContexts acts at once on all that have ended.
func (s *Scheduler) NoticeContexts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lookAtContexts(len(s.contexts.watches))
}

// expiring returns the context with the first deadline, if that comes before the one of job; or else nil.
func (c *contexts) expiring(job context.Context) (first context.Context) {
	limit, _ := job.Deadline()
	for _, w := range c.watches {
		if deadline, has := w.ctx.Deadline(); has && (limit == time.Time{} || deadline.Before(limit)) {
			first, limit = w.ctx, deadline
		}
	}
	return first
}
