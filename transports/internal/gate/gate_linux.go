package gate

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Gate lets one goroutine wait for a descriptor. The netpoller watches a file for as long
// as it is open, so the gate is an epoll set between the two, whose interest can be turned off.
type Gate struct {
	file      *os.File
	conn      syscall.RawConn
	inner     int
	modify    func(fd uintptr) // modifyEntry, without allocating
	admitting bool             // only for the goroutine that waits
	waiting   atomic.Bool      // and not yet interrupted
}

// New returns a gate for a descriptor, which must stay open until Close.
func New(inner int) (*Gate, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	// NewFile gives a descriptor to the netpoller only if it is non-blocking.
	err = errors.Join(unix.SetNonblock(fd, true), Control(fd, unix.EPOLL_CTL_ADD, inner, 0))
	g := &Gate{file: os.NewFile(uintptr(fd), "epoll"), inner: inner}
	g.modify = g.modifyEntry
	if err == nil {
		err = g.file.SetReadDeadline(time.Time{}) // fails if the netpoller has refused it
	}
	if err == nil {
		g.conn, err = g.file.SyscallConn()
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Admit says whether the descriptor's events reach the netpoller.
func (g *Gate) Admit(on bool) error {
	if on == g.admitting {
		return nil
	}
	g.admitting = on
	return g.conn.Control(g.modify)
}

func (g *Gate) modifyEntry(fd uintptr) {
	var events uint32
	if g.admitting {
		events = unix.EPOLLIN
	}
	// The kernel allocates nothing to change an entry that exists, so it cannot fail.
	_ = Control(int(fd), unix.EPOLL_CTL_MOD, g.inner, events)
}

// Wait returns when the descriptor has an event, or after Interrupt. It fails once
// the gate is closed.
func (g *Gate) Wait() error {
	if err := g.Admit(true); err != nil {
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
	return Peek(int(epoll), events[:]) > 0
}

// Interrupt ends the wait that is in progress, if there is one.
func (g *Gate) Interrupt() {
	if g.Waiting() && g.waiting.Swap(false) {
		_ = g.file.SetReadDeadline(time.Unix(1, 0)) // if the gate is closed, the wait has ended
	}
}

// Waiting reports whether a Wait is in progress and not interrupted.
func (g *Gate) Waiting() bool { return g.waiting.Load() }

// Close makes the current Wait, and all later ones, fail.
func (g *Gate) Close() { _ = g.file.Close() } // it holds no data
