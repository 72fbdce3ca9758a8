package epoll

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Gate lets one goroutine wait in Go's netpoller for a descriptor. The netpoller watches a file for
// as long as it is open, and then each of its events wakes a thread. So the gate is an epoll set between
// the two, whose interest in the descriptor can be turned off.
type Gate struct {
	file    *os.File
	conn    syscall.RawConn
	inner   int
	modify  func(fd uintptr) // modifyEntry, without allocating
	waiting atomic.Bool      // and not yet interrupted

	mu        sync.Mutex // held to change admitting
	admitting atomic.Bool
}

// NewGate returns one for inner, which must stay open for as long.
func NewGate(inner int) (*Gate, error) {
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

// Wait returns when the descriptor is readable, or after Interrupt or Shut, and at times for no reason.
// It fails once the gate is closed.
func (g *Gate) Wait() error {
	g.waiting.Store(true) // first, so that a Shut which undoes the next line also interrupts
	err := g.admit(true)
	if err == nil {
		err = g.conn.Read(hasEvent)
	}
	g.waiting.Store(false)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return g.file.SetReadDeadline(time.Time{})
	}
	return err
}

func hasEvent(set uintptr) bool {
	var events [1]unix.EpollEvent
	return Peek(int(set), events[:]) > 0
}

// Waiting reports whether a Wait is in progress, and has not been interrupted.
func (g *Gate) Waiting() bool { return g.waiting.Load() }

// Interrupt ends the Wait that is in progress, if there is one.
func (g *Gate) Interrupt() {
	if g.waiting.Load() && g.waiting.Swap(false) {
		_ = g.file.SetReadDeadline(time.Unix(1, 0)) // if the gate is closed, the wait has ended
	}
}

// Admits reports whether the descriptor's events reach the netpoller, as they do from a Wait until Shut.
func (g *Gate) Admits() bool { return g.admitting.Load() }

// Shut keeps those events from the netpoller, and interrupts.
func (g *Gate) Shut() {
	_ = g.admit(false) // if the gate is closed, it admits nothing
	g.Interrupt()
}

func (g *Gate) admit(on bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.admitting.Swap(on) == on {
		return nil
	}
	return g.conn.Control(g.modify)
}

func (g *Gate) modifyEntry(fd uintptr) {
	var events uint32
	if g.admitting.Load() {
		events = unix.EPOLLIN
	}
	// The kernel allocates nothing to change an entry that exists, so it cannot fail. Adding one
	// could, and would have the kernel search all that the descriptor watches for a loop.
	_ = Control(int(fd), unix.EPOLL_CTL_MOD, g.inner, events)
}

// Close ends a Wait too. It may be called again, and the other methods after it.
func (g *Gate) Close() { _ = g.file.Close() } // it holds no data
