package inet

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A gate lets one goroutine wait in Go's netpoller for an epoll set. The
// netpoller watches a file for as long as it is open, so the gate is a second set
// between the two, whose interest in the first can be turned off.
type gate struct {
	file      *os.File
	conn      syscall.RawConn
	inner     int
	modify    func(fd uintptr) // modifyEntry, without allocating
	admitting bool             // only for the goroutine that waits
	waiting   atomic.Bool      // and not yet interrupted
}

func newGate(inner int) (*gate, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	// NewFile gives a descriptor to the netpoller only if it is non-blocking.
	err = errors.Join(unix.SetNonblock(fd, true), epollControl(fd, unix.EPOLL_CTL_ADD, inner, 0))
	g := &gate{file: os.NewFile(uintptr(fd), "epoll"), inner: inner}
	g.modify = g.modifyEntry
	if err == nil {
		err = g.file.SetReadDeadline(time.Time{}) // fails if the netpoller has refused it
	}
	if err == nil {
		g.conn, err = g.file.SyscallConn()
	}
	if err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

// admit says whether the inner set's events reach the netpoller.
func (g *gate) admit(on bool) error {
	if on == g.admitting {
		return nil
	}
	g.admitting = on
	return g.conn.Control(g.modify)
}

func (g *gate) modifyEntry(fd uintptr) {
	var events uint32
	if g.admitting {
		events = unix.EPOLLIN
	}
	// The kernel allocates nothing to change an entry that exists, so it cannot fail.
	_ = epollControl(int(fd), unix.EPOLL_CTL_MOD, g.inner, events)
}

// wait returns when the inner set has an event, or after interrupt. It fails once
// the gate is closed.
func (g *gate) wait() error {
	if err := g.admit(true); err != nil {
		return err
	}
	g.waiting.Store(true)
	err := g.conn.Read(hasEvent)
	g.waiting.Store(false)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return g.file.SetReadDeadline(time.Time{})
	}
	return err
}

func hasEvent(epoll uintptr) bool {
	var events [1]unix.EpollEvent
	return epollPeek(int(epoll), events[:]) > 0
}

// interrupt ends the wait that is in progress, if there is one.
func (g *gate) interrupt() {
	if g.waiting.Load() && g.waiting.Swap(false) {
		_ = g.file.SetReadDeadline(time.Unix(1, 0)) // if the gate is closed, the wait has ended
	}
}

func (g *gate) close() { _ = g.file.Close() } // it holds no data
