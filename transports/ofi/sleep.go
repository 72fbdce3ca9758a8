//go:build ofi && linux && cgo

package ofi

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/transports/internal/epoll"
)

// A provider with no descriptor to wait for is polled without pause for so long after its last
// traffic, and from then on at intervals.
const spinTime, pollInterval = 200 * time.Microsecond, time.Millisecond

// wakeAfter keeps ranks that poll and sleep in turn from shutting the gate each time.
const wakeAfter = 32

// A sleeper waits for a completion queue.
type sleeper struct {
	gate        *epoll.Gate  // to the queue's descriptor, if it has one
	armed       bool         // the provider has allowed a wait for that
	taken       atomic.Int32 // calls of Wake since the last such wait
	interrupted atomic.Bool

	traffic     atomic.Bool // since the last Await, if there is no descriptor
	lastTraffic time.Time
}

func (s *sleeper) busy() {
	if s.gate == nil && !s.traffic.Load() {
		s.traffic.Store(true)
	}
}

func (s *sleeper) Await() error {
	switch {
	case s.interrupted.Load():
		return os.ErrClosed
	case s.armed:
		s.taken.Store(0)
		return s.gate.Wait()
	case s.traffic.Swap(false):
		s.lastTraffic = time.Now()
	case s.gate == nil && time.Since(s.lastTraffic) > spinTime:
		time.Sleep(pollInterval)
	default:
		runtime.Gosched()
	}
	return nil
}

func (s *sleeper) Wake() {
	if s.gate != nil && s.gate.Admits() && s.taken.Add(1) >= wakeAfter {
		s.gate.Shut()
	}
}

func (s *sleeper) Interrupt() {
	s.interrupted.Store(true)
	if s.gate != nil {
		s.gate.Close()
	}
}
