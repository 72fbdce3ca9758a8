package simulation

import "context"

// contexts holds those whose end is awaited. Package context tells of an end only on a goroutine of its
// own, at no fixed step. So the scheduler looks: at one before each step, and at all before the clock moves.
// Those that have one Done channel count as one.
type contexts struct {
	byDone map[<-chan struct{}]*watched
	all    []*watched
	next   int
	stale  bool // a goroutine has had the turn since the last look at all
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
	of    *watched // nil once it has been removed
	ended func()   // called with mu
	index int      // in watches
}

func (c *contexts) add(ctx context.Context, ended func()) *watch {
	done := ctx.Done()
	of := c.byDone[done]
	if of == nil {
		of = &watched{ctx: ctx, done: done, index: len(c.all)}
		c.byDone[done], c.all = of, append(c.all, of)
	}
	w := &watch{of, ended, len(of.watches)}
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

// NoticeContexts acts at once on all that have ended.
func (s *Scheduler) NoticeContexts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contexts.lookAtAll()
}
