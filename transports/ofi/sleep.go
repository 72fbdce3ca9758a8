//go:build ofi && linux && cgo

package ofi

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/transports/internal/gate"
)

// A provider with no descriptor to wait for is polled without pause for so long after its last
// traffic, and from then on at intervals.
const spinTime, pollInterval = 200 * time.Microsecond, time.Millisecond

// A sleeper waits for a completion queue.
type sleeper struct {
	gate        *gate.Gate // nil if the queue has no descriptor
	armed       bool       // the provider has allowed a wait for that
	traffic     atomic.Bool
	lastTraffic time.Time
	interrupted atomic.Bool
}

func (s *sleeper) open(fd int) (err error) {
	if fd >= 0 {
		s.gate, err = gate.New(fd)
	}
	return err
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
		if err := s.gate.Wait(); err != nil {
			return err
		}
		return s.gate.Admit(false)
	case s.traffic.Swap(false):
		s.lastTraffic = time.Now()
	case s.gate == nil && time.Since(s.lastTraffic) > spinTime:
		time.Sleep(pollInterval)
	default:
		runtime.Gosched()
	}
	return nil
}

// Wake is needed because the descriptor is no longer ready once a rank has taken its message.
func (s *sleeper) Wake() {
	if s.gate != nil {
		s.gate.Interrupt()
	}
}

func (s *sleeper) Interrupt() {
	s.interrupted.Store(true)
	if s.gate != nil {
		s.gate.Close()
	}
}
