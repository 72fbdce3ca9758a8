package simulation

import (
	"context"
	"reflect"
	"runtime"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/stacks"
)

// NoRank is that of a goroutine which works for the whole job.
const NoRank = -1

// A goroutine is one that the scheduler has started, or the step that starts it.
type goroutine struct {
	thread
	scheduler *Scheduler
	rank      int
	function  func()
	polling   polling
	identity  atomic.Uintptr // 0 unless it is live
}

// Go starts a goroutine for a rank.
func (s *Scheduler) Go(rank int, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spawn(rank, f)
}

func (s *Scheduler) spawn(rank int, f func()) {
	s.live++
	s.polls.fruitless = 0
	s.soon(rank, &goroutine{scheduler: s, rank: rank, function: f})
}

func (g *goroutine) take(s *Scheduler) bool {
	s.turn = g
	go g.run()
	return true
}

func (g *goroutine) run() {
	defer g.end()
	g.identity.Store(identity())
	g.scheduler.holder.Store(g)
	g.function()
}

func (g *goroutine) end() {
	g.identity.Store(0) // any new goroutine may get it
	s := g.scheduler
	s.mu.Lock()
	s.live--
	s.alert(g.rank)
	s.pass()
}

// Frames are the functions by which a stack shows that its goroutine is a scheduler's, and that it does not have the turn.
var Frames = stacks.Scheduled{Outermost: nameOf((*goroutine).run), Suspended: nameOf((*Waiter).suspend)}

func nameOf[T any](method func(T)) string {
	return runtime.FuncForPC(reflect.ValueOf(method).Pointer()).Name()
}

// IsScheduled reports whether Go has started the caller.
func IsScheduled() bool { return stacks.StartedWith(Frames.Outermost) }

// IsScheduled is the function of that name, but spares the goroutine that has the turn the walk of its stack.
func (s *Scheduler) IsScheduled() bool {
	if g, caller := s.holder.Load(), identity(); g != nil && caller != 0 && g.identity.Load() == caller {
		return true
	}
	return IsScheduled()
}

// A Waiter is where one goroutine at a time parks. Like a channel with room for one value, it keeps a
// wake-up that comes early.
type Waiter struct {
	scheduler *Scheduler
	resumed   chan struct{}
	goroutine *goroutine // that has parked last
	rank      int        // that one's
	parked    bool
	woken     bool
}

// NewWaiter returns one.
func (s *Scheduler) NewWaiter() *Waiter {
	return &Waiter{scheduler: s, resumed: make(chan struct{}, 1)}
}

// Footprint returns the memory that parking and waking use.
func (w *Waiter) Footprint() []memory.Region {
	return []memory.Region{memory.RegionOf(w), memory.RegionOfChannel(w.resumed)}
}

// Wake ends a Park, now or in advance.
func (w *Waiter) Wake() {
	s := w.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.unpark() {
		s.alert(w.rank)
	} else {
		w.woken = true
	}
}

// unpark reports whether a goroutine was parked.
func (w *Waiter) unpark() bool {
	if !w.parked {
		return false
	}
	w.parked = false
	w.scheduler.enable(w)
	return true
}

// Park waits for Wake. It reports false if ctx, which may be nil, ends first.
func (w *Waiter) Park(ctx context.Context) (woken bool) {
	w.scheduler.mu.Lock()
	if w.woken {
		w.woken = false
		w.scheduler.mu.Unlock()
		return true
	}
	return w.park(ctx)
}

// park releases mu.
func (w *Waiter) park(ctx context.Context) (woken bool) {
	s := w.scheduler
	if w.parked = true; w.goroutine != s.turn {
		w.goroutine, w.rank = s.turn, s.turn.rank
	}
	if ctx == nil {
		w.suspend()
		return true
	}
	watch := s.contexts.add(ctx, func() { w.unpark() })
	w.suspend()
	return s.stop(watch)
}

// suspend releases mu, and returns once w has been taken as a step.
//
//go:noinline
func (w *Waiter) suspend() {
	if f := w.scheduler.footprint(w.rank); f != nil {
		f.regions[0] = memory.Stack(stackBelow, stackAbove)
	}
	w.scheduler.pass()
	<-w.resumed
}

func (w *Waiter) owner() *thread { return &w.goroutine.thread }

func (w *Waiter) take(s *Scheduler) bool {
	s.turn = w.goroutine
	s.holder.Store(w.goroutine)
	w.resumed <- struct{}{}
	return true
}

// yielder returns a waiter for the caller, which is not parked.
func (s *Scheduler) yielder() *Waiter {
	w := s.NewWaiter()
	w.goroutine, w.rank = s.turn, s.turn.rank
	return w
}
