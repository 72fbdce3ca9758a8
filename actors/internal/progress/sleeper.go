package progress

import (
	"context"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/simulation"
)

// A sleeper is where one goroutine at a time parks. It keeps a wake-up that comes early. One of its fields is nil.
type sleeper struct {
	woken     chan struct{}
	simulated *simulation.Waiter
}

func (s *Scheduler) newSleeper() sleeper {
	if simulated := s.policy.Simulation; simulated != nil {
		return sleeper{simulated: simulated.NewWaiter()}
	}
	return sleeper{woken: make(chan struct{}, 1)}
}

func (s *sleeper) wake() {
	if s.simulated != nil {
		s.simulated.Wake()
		return
	}
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// sleep reports false if ctx, which may be nil, ends before the sleeper is woken.
func (s *sleeper) sleep(ctx context.Context) bool {
	switch {
	case s.simulated != nil:
		return s.simulated.Park(ctx)
	case ctx == nil:
		<-s.woken
		return true
	}
	select {
	case <-s.woken:
		return true
	case <-ctx.Done():
		return false
	}
}

// A WaitGroup is that of package sync for one goroutine to wait on, in a way that a simulation can schedule.
type WaitGroup struct {
	sleeper sleeper
	count   atomic.Int64
}

// NewWaitGroup returns one whose count is zero.
func (s *Scheduler) NewWaitGroup() *WaitGroup { return &WaitGroup{sleeper: s.newSleeper()} }

// Add raises the count by one.
func (g *WaitGroup) Add() { g.count.Add(1) }

// Done lowers it.
func (g *WaitGroup) Done() {
	if g.count.Add(-1) == 0 {
		g.sleeper.wake()
	}
}

// Wait returns once it is zero. The caller holds no token.
func (g *WaitGroup) Wait() {
	for g.count.Load() > 0 {
		if s := g.sleeper; s.simulated != nil {
			s.simulated.Park(nil) //nolint:staticcheck // no context ends it
		} else {
			<-s.woken // not in sleep, by which a profile shows a parked call
		}
	}
}
