//go:build ofi && linux && cgo

package ofi

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A provider with no descriptor to wait for is polled without pause for so long after its last
// traffic, and from then on at intervals.
const spinTime, pollInterval = 200 * time.Microsecond, time.Millisecond

// wakeAfter keeps ranks that poll and sleep in turn from closing the descriptor each time.
const wakeAfter = 32

// A sleeper waits for a completion queue.
type sleeper struct {
	fd    int  // of the queue, or -1
	armed bool // the provider has allowed a wait for that
	// Go's netpoller watches this copy of fd. That slows every message, so it is closed when ranks poll.
	watched     atomic.Pointer[os.File]
	raw         syscall.RawConn // of the last such copy
	taken       atomic.Int32    // calls of Wake since the last Await
	interrupted atomic.Bool

	traffic     atomic.Bool // since the last Await, if there is no descriptor
	lastTraffic time.Time
}

func (s *sleeper) busy() {
	if s.fd < 0 && !s.traffic.Load() {
		s.traffic.Store(true)
	}
}

func (s *sleeper) Await() error {
	switch {
	case s.interrupted.Load():
		return os.ErrClosed
	case s.armed:
		return s.awaitDescriptor()
	case s.traffic.Swap(false):
		s.lastTraffic = time.Now()
	case s.fd < 0 && time.Since(s.lastTraffic) > spinTime:
		time.Sleep(pollInterval)
	default:
		runtime.Gosched()
	}
	return nil
}

func (s *sleeper) awaitDescriptor() error {
	file := s.watched.Load()
	if file == nil {
		own, err := unix.FcntlInt(uintptr(s.fd), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil { // a passing lack of descriptors must not end the job
			time.Sleep(pollInterval)
			return nil
		}
		nonblocking := unix.SetNonblock(own, true) // or else NewFile would keep it from the netpoller
		file = os.NewFile(uintptr(own), "ofi events")
		s.raw, err = file.SyscallConn()
		s.watched.Store(file)
		return errors.Join(nonblocking, err) // the next Await looks whether there was an Interrupt meanwhile
	}
	s.taken.Store(0)
	if err := s.raw.Read(isReady); s.watched.Load() == file { // or else it has been closed
		return err
	}
	return nil
}

func isReady(fd uintptr) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return n != 0
}

func (s *sleeper) Wake() {
	if s.watched.Load() != nil && s.taken.Add(1) >= wakeAfter {
		s.unwatch()
	}
}

func (s *sleeper) unwatch() { _ = s.watched.Swap(nil).Close() } // it holds no data, and may be nil

func (s *sleeper) Interrupt() {
	s.interrupted.Store(true)
	s.unwatch()
}
