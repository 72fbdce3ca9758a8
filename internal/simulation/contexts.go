package simulation

import (
	"context"
	"slices"
)

// contexts holds those whose end is awaited. Package context tells of an end only on a goroutine of its
// own, at no fixed step. So the scheduler looks: at one before each step, and at all before the clock moves.
// Those that have one Done channel count as one.
type contexts struct {
	byDone map[<-chan struct{}]*watched
	// parents has those of the contexts from WithCancel that are not cancelled, which count as their parents.
	parents map[<-chan struct{}]context.Context
	all     []*watched
	next    int
	stale   bool // a goroutine has had the turn since the last look at all
}

// A watched is a context with its watches.
type watched struct {
	ctx     context.Context
	done    <-chan struct{}
	watches []*watch
	index   int // in contexts.all
}

// A watch is one wait for the end of a context.
type watch struct {
	of    *watched        // nil once it has been removed
	done  <-chan struct{} // of the context that it was added for
	ended func()          // called with mu
	index int             // in watches
}

func (c *contexts) add(ctx context.Context, ended func()) *watch {
	w := &watch{done: ctx.Done(), ended: ended}
	if parent := c.parents[w.done]; parent != nil {
		ctx = parent
	}
	done := ctx.Done()
	of := c.byDone[done]
	if of == nil {
		of = &watched{ctx: ctx, done: done, index: len(c.all)}
		c.byDone[done], c.all = of, append(c.all, of)
	}
	w.of, w.index = of, len(of.watches)
	of.watches, c.stale = append(of.watches, w), true
	return w
}

func (c *contexts) remove(w *watch) {
	of := w.of
	w.of, of.watches[len(of.watches)-1].index = nil, w.index
	if of.watches = replaceByLast(of.watches, w.index); len(of.watches) == 0 {
		c.all[len(c.all)-1].index = of.index
		c.all = replaceByLast(c.all, of.index)
		delete(c.byDone, of.done)
	}
}

func replaceByLast[T any](list []*T, i int) []*T {
	last := len(list) - 1
	list[i] = list[last]
	list[last] = nil
	return list[:last]
}

// lookAtNext reports whether the context whose turn it is has ended, and ends its watches if so.
func (c *contexts) lookAtNext() bool {
	if len(c.all) == 0 {
		return false
	}
	if c.next--; c.next < 0 || c.next >= len(c.all) {
		c.next = len(c.all) - 1
	}
	of := c.all[c.next]
	if of.ctx.Err() == nil {
		return false
	}
	for len(of.watches) > 0 {
		w := of.watches[len(of.watches)-1]
		c.remove(w)
		w.ended()
	}
	return true
}

// lookAtAll reports whether any has ended.
func (c *contexts) lookAtAll() (found bool) {
	c.next, c.stale = 0, false
	for range len(c.all) {
		found = c.lookAtNext() || found
	}
	return found
}

// expiring returns the context with the first deadline, if that comes before the one of job; or else nil.
func (c *contexts) expiring(job context.Context) (first context.Context) {
	limit, _ := job.Deadline()
	for _, w := range c.all {
		if deadline, has := w.ctx.Deadline(); has && (limit.IsZero() || deadline.Before(limit)) {
			first, limit = w.ctx, deadline
		}
	}
	return first
}

// stop removes w, and reports whether that is in time to keep its function from being called.
func (s *Scheduler) stop(w *watch) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.of == nil {
		return false
	}
	s.contexts.remove(w)
	return true
}

// AfterFunc is that of package context. The function runs as a goroutine of a rank.
func (s *Scheduler) AfterFunc(ctx context.Context, rank int, f func()) (stop func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.contexts.add(ctx, func() { s.spawn(rank, f) })
	return func() bool { return s.stop(w) }
}

// WithCancel is that of package context, for a parent that can end. The scheduler need not look at the
// result, so that each rank can have one without a cost for every move of the clock.
func (s *Scheduler) WithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.contexts
	if c.parents == nil {
		c.parents = make(map[<-chan struct{}]context.Context)
	}
	c.parents[ctx.Done()] = parent
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(c.parents, ctx.Done())
		if of := c.byDone[parent.Done()]; of != nil {
			for _, w := range slices.Clone(of.watches) {
				if w.done == ctx.Done() {
					c.remove(w)
					w.ended()
				}
			}
		}
		c.lookAtAll() // for those that derive from it
	}
}

// NoticeContexts acts at once on all that have ended.
func (s *Scheduler) NoticeContexts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contexts.lookAtAll()
}
