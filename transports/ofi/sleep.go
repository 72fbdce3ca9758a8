//go:build ofi && linux && cgo

package ofi

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A provider with no descriptor to wait for is polled without pause for so long after its last
// traffic, and from then on at intervals.
const spinTime, pollInterval = 200 * time.Microsecond, time.Millisecond

// wakeAfter keeps ranks that poll and sleep in turn from changing the epoll set each time.
const wakeAfter = 32

// A sleeper waits for a completion queue. Go's netpoller would slow every message for as long as the
// queue's descriptor is open, so it watches an epoll set, which has that only while no rank polls.
type sleeper struct {
	fd          int  // of the queue, or -1
	armed       bool // the provider has allowed a wait for that
	epoll       int
	file        *os.File // of that set
	raw         syscall.RawConn
	interrupted atomic.Bool

	changing sync.Mutex   // held while the set is changed or closed
	watched  atomic.Bool  // fd is in it
	taken    atomic.Int32 // calls of Wake since the last Await

	traffic     atomic.Bool // since the last Await, if there is no descriptor
	lastTraffic time.Time
}

func (s *sleeper) open(fd int) (err error) {
	if s.fd = fd; fd < 0 {
		return nil
	}
	if s.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	nonblocking := unix.SetNonblock(s.epoll, true) // or else NewFile would keep it from the netpoller
	s.file = os.NewFile(uintptr(s.epoll), "ofi events")
	s.raw, err = s.file.SyscallConn()
	return errors.Join(nonblocking, err)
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
	s.taken.Store(0)
	err := s.watch(true)
	if err == nil {
		err = s.raw.Read(isReady)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return s.file.SetReadDeadline(time.Time{})
	}
	return err
}

func (s *sleeper) watch(on bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.interrupted.Load() || s.watched.Swap(on) == on {
		return nil
	}
	op := unix.EPOLL_CTL_DEL
	if on {
		op = unix.EPOLL_CTL_ADD
	}
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(s.epoll, op, s.fd, &unix.EpollEvent{Events: unix.EPOLLIN}))
}

func isReady(fd uintptr) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return n != 0
}

// Wake ends the wait that the set can no longer end. Its calls fail only once the set is closed.
func (s *sleeper) Wake() {
	if s.watched.Load() && s.taken.Add(1) >= wakeAfter {
		_ = s.watch(false)
		_ = s.file.SetReadDeadline(time.Unix(1, 0))
	}
}

func (s *sleeper) Interrupt() {
	s.changing.Lock()
	s.interrupted.Store(true)
	s.changing.Unlock()
	_ = s.file.Close() // it holds no data, and may be nil or closed
}
