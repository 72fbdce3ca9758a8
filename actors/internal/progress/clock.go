package progress

import (
	"context"
	"time"
)

// Now returns the time on the job's clock. It needs no token.
func (s *Scheduler) Now() time.Time {
	if simulated := s.policy.Simulation; simulated != nil {
		return simulated.Now()
	}
	return time.Now()
}

// Sleep returns after d, or reports false if ctx ends first. Meanwhile the rank's
// operations advance as if it were parked. The caller holds no token.
func (r *Rank) Sleep(ctx context.Context, d time.Duration) bool {
	r.box.Lock()
	r.ArmTasks()
	r.watch()
	r.box.Unlock()
	r.Network.Flush()

	elapsed := r.pause(ctx, d)

	r.box.Lock()
	r.unwatch()
	r.box.Unlock()
	return elapsed
}

// pause blocks the caller for d, or reports false if ctx ends first.
func (s *Scheduler) pause(ctx context.Context, d time.Duration) bool {
	if simulated := s.policy.Simulation; simulated != nil {
		return simulated.Sleep(ctx, d)
	}
	timer, _ := s.timers.Get().(*time.Timer)
	if timer == nil {
		timer = time.NewTimer(d)
	} else {
		timer.Reset(d)
	}
	select {
	case <-timer.C:
		s.timers.Put(timer)
		return true
	case <-ctx.Done():
		timer.Stop() // and not reused: under GODEBUG=asynctimerchan=1 its channel may hold a tick
		return false
	}
}
