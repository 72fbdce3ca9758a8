package actors

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/simulation"
)

// A Fault kills a rank of a simulated job at a virtual time, unless its body has ended by then.
type Fault struct {
	Rank int
	At   time.Duration
}

// A rankFault is the state of a rank that a fault may kill. That ends all its waits. Each of its goroutines
// then exits as its call ends, and the body reports the failure.
type rankFault struct {
	ctx    context.Context // the rank's
	cancel context.CancelFunc
	cause  error
	killed atomic.Bool // set after cause
}

// contextOr returns the rank's context, which is that of the job if f is nil.
func (f *rankFault) contextOr(job context.Context) context.Context {
	if f == nil {
		return job
	}
	return f.ctx
}

func (s *Simulation) inject(r *Rank, at time.Duration) {
	if r.fault == nil {
		r.fault = new(rankFault)
		r.fault.ctx, r.fault.cancel = context.WithCancel(s.job.Context())
	}
	s.Inject(at, func() {
		r.Lock()
		defer r.Unlock()
		if r.Ended() || s.job.life.aborted.Load() {
			return
		}
		r.fault.cause = fmt.Errorf("killed by a simulated fault at %v", at)
		r.fault.killed.Store(true)
		r.withdrawAll()
		r.fault.cancel()
		s.NoticeContexts()
	})
}

// MayBeKilled reports whether there is a fault for the rank.
func (r *Rank) MayBeKilled() bool { return r.fault != nil }

// Killed reports whether a fault has killed the rank. What its goroutines still do must not reach the others.
func (r *Rank) Killed() bool { return r.fault != nil && r.fault.killed.Load() }

// ExitIfKilled ends the calling goroutine, which holds no token, if so.
func (r *Rank) ExitIfKilled() {
	if r.Killed() {
		r.exit()
	}
}

// exit first waits for the transfers from and to the rank's buffers, which its deferred functions may reuse.
func (r *Rank) exit() {
	if simulation.IsScheduled() {
		r.flushWindows()
		r.Lock()
		loans := r.withdrawAll()
		r.Unlock()
		loans.Wait()
	}
	runtime.Goexit()
}

// delayNotice waits until the notice of a rank's failure has arrived, behind all that the rank has sent.
func (s *Simulation) delayNotice(rank int) {
	s.Sleep(nil, s.Platform.Latency) //nolint:staticcheck // no context ends it
	s.Drain(rank)
}
