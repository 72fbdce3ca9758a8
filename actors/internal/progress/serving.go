package progress

import (
	"sync/atomic"
	"time"
)

// serving is how ranks help to serve the one-sided operations of other processes. The transports do that
// by themselves, but their goroutines take microseconds to wake, and milliseconds to get a thread
// from ranks that compute.
type serving struct {
	parked atomic.Pointer[slot] // of a call that has a thread to poll on, or nil
	start  time.Time
	polled atomic.Int64 // when Serve last has, since start
}

func (r *Rank) volunteer(s *slot) {
	if r.policy.Placement != Oversubscribed {
		r.serving.parked.Store(s)
	}
}

func (r *Rank) resign(s *slot) {
	if r.serving.parked.Load() == s {
		r.serving.parked.CompareAndSwap(s, nil)
	}
}

// ResumePolling wakes a parked call, which then polls for as long as more operations come.
func (s *Scheduler) ResumePolling() {
	if parked := s.serving.parked.Load(); parked != nil && s.serving.parked.CompareAndSwap(parked, nil) {
		parked.wake()
	}
}

// serveInterval keeps Serve's system calls to a few percent of a loop that does nothing else.
const serveInterval = 10 * time.Microsecond

// Serve polls the transports, unless a rank has just done so. A rank calls it when it uses a window
// without a message, so that those of other processes get as many turns. It holds no token.
func (s *Scheduler) Serve() {
	now := int64(time.Since(s.serving.start))
	if last := s.serving.polled.Load(); now-last >= int64(serveInterval) && s.serving.polled.CompareAndSwap(last, now) {
		s.Network.Poll()
	}
}

// HasOwnCores reports whether no rank of the process keeps another from running.
func (s *Scheduler) HasOwnCores() bool { return s.policy.Placement == OwnCores }
