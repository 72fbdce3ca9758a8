package progress

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The transports serve the one-sided operations of other processes by themselves. But their goroutines
// take microseconds to wake, and get no thread for 10 ms or more from ranks that compute. This file has three remedies.

// Servers is the processes of a job in this real process that have a window which others reach by frames.
type Servers struct {
	start    time.Time
	due      atomic.Int64 // when Serve polls next, since start
	networks atomic.Pointer[[]*Network]
	mu       sync.Mutex // held to replace networks
}

// NewServers returns an empty set.
func NewServers() *Servers {
	s := &Servers{start: time.Now()}
	s.networks.Store(new([]*Network))
	return s
}

func (s *Servers) set(n *Network, member bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	networks := slices.DeleteFunc(slices.Clone(*s.networks.Load()), func(other *Network) bool { return other == n })
	if member {
		networks = append(networks, n)
	}
	s.networks.Store(&networks)
}

// serving is a scheduler's state for such windows.
type serving struct {
	parked    atomic.Pointer[slot] // of a call that has a thread to poll on, or nil
	hasThread atomic.Bool          // Go has been given one more

	mu      sync.Mutex
	windows int
}

// BeginServing enters a window, until end is called. Meanwhile, if the ranks could keep all of Go's
// threads busy although none waits for one, there is one more. It sleeps unless something arrives.
func (s *Scheduler) BeginServing() (end func()) {
	s.countWindows(1)
	return func() { s.countWindows(-1) }
}

func (s *Scheduler) countWindows(change int) {
	v := &s.serving
	v.mu.Lock()
	defer v.mu.Unlock()
	v.windows += change
	if v.windows != max(change, 0) {
		return // it is neither the first nor the last
	}
	s.policy.Servers.set(&s.Network, change > 0)
	switch {
	case v.hasThread.Swap(false):
		extraThreads.remove()
	case change > 0 && s.policy.OwnsThreads && s.policy.Ranks == runtime.GOMAXPROCS(0):
		extraThreads.add()
		v.hasThread.Store(true)
	}
}

// A call of Serve polls after at least minInterval, and after idleFactor times as long as the last has taken.
const (
	minInterval = 10 * time.Microsecond
	idleFactor  = 8
)

// Serve polls the transports and lets other goroutines run, unless a rank has just done so. A rank calls it when it uses
// such a window without a frame, so that those of other processes get as many turns. It holds no token.
func (s *Scheduler) Serve() {
	v := s.policy.Servers
	if s.policy.Simulation != nil {
		return // frames are served as they arrive
	}
	now, due := time.Since(v.start), v.due.Load()
	if int64(now) < due || !v.due.CompareAndSwap(due, int64(now+minInterval)) {
		return
	}
	for _, n := range *v.networks.Load() {
		n.Assist()
	}
	v.due.Store(int64(now + max(minInterval, idleFactor*(time.Since(v.start)-now))))
	if s.policy.Placement == Oversubscribed {
		runtime.Gosched()
	}
}

// ResumePolling wakes a parked call, which then polls for as long as more frames come.
func (s *Scheduler) ResumePolling() {
	if parked := s.serving.parked.Load(); parked != nil && s.serving.parked.CompareAndSwap(parked, nil) {
		parked.wake()
	}
}

// registerPoller offers a call that is about to park to ResumePolling, until unregisterPoller.
func (r *Rank) registerPoller(s *slot) {
	if r.policy.Placement != Oversubscribed {
		r.serving.parked.Store(s)
	}
}

func (r *Rank) unregisterPoller(s *slot) {
	if r.serving.parked.Load() == s {
		r.serving.parked.CompareAndSwap(s, nil)
	}
}
