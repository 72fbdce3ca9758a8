package inet

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports/internal/epoll"
)

const (
	// maxDirect is how many sockets are simply read in turn, which saves asking
	// epoll before each successful read.
	maxDirect = 2
	// A direct poll that has moved frames skips the sockets of streams, which saves the waiting rank
	// a system call. One in maxPostponed does not, so that frames cannot starve them.
	maxPostponed = 16
	// checkInterval is how often the driver looks whether ranks still poll.
	checkInterval = time.Millisecond
)

// A reactor is the engine that ranks can poll. Its sockets are in an epoll set of
// its own and unknown to Go's netpoller, so that their packets wake no thread
// while a rank polls. When none does, the driver goroutine waits at the gate.
type reactor struct {
	gate      *epoll.Gate
	polled    atomic.Bool // since the driver last looked
	watchers  atomic.Int64
	postponed atomic.Uint32
	watched   chan struct{} // ends the driver's sleep
	stop      chan struct{} // closed by close
	driver    sync.WaitGroup

	set    int
	asking sync.Mutex // held for epoll_wait, and for good by close

	mu      sync.Mutex                   // held to replace sockets
	sockets atomic.Pointer[[]*rawSocket] // in order of descriptor
}

func newReactor() (engine, error) {
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	gate, err := epoll.NewGate(set)
	if err != nil {
		return nil, errors.Join(err, unix.Close(set))
	}
	r := &reactor{gate: gate, set: set, watched: make(chan struct{}, 1), stop: make(chan struct{})}
	r.sockets.Store(new([]*rawSocket))
	r.driver.Go(r.drive)
	return r, nil
}

func (r *reactor) Poll() bool {
	if !r.polled.Load() {
		r.polled.Store(true)
	}
	busy := r.progress()
	// A driver whose packets are taken from it would never wake to shut the gate.
	if busy && r.watchers.Load() == 0 {
		r.gate.Interrupt()
	}
	return busy
}

func (r *reactor) Assist() { r.progress() }

func (r *reactor) Watch() {
	if r.watchers.Add(1) == 1 {
		select {
		case r.watched <- struct{}{}:
		default:
		}
	}
}

func (r *reactor) Unwatch() { r.watchers.Add(-1) }

// drive makes progress whenever ranks do not, until the gate is closed.
func (r *reactor) drive() {
	timer := time.NewTimer(checkInterval)
	defer timer.Stop()
	for {
		if r.watchers.Load() == 0 && r.polled.Swap(false) {
			r.gate.Shut()
			timer.Reset(checkInterval)
			select {
			case <-timer.C:
			case <-r.watched:
			case <-r.stop:
				return
			}
			continue
		}
		if r.gate.Wait() != nil {
			return
		}
		if !r.progress() {
			runtime.Gosched() // to a rank that holds the socket
		}
	}
}

// progress serves ready sockets once each, and reports whether any bytes moved.
func (r *reactor) progress() (busy bool) {
	sockets := *r.sockets.Load()
	if len(sockets) <= maxDirect {
		busy = serveAll(sockets, sent)
		if !busy || r.postponed.Add(1)%maxPostponed == 0 {
			busy = serveAll(sockets, streamed) || busy
		}
		return busy
	}
	if !r.asking.TryLock() {
		return false
	}
	var events [32]unix.EpollEvent
	n := epoll.Peek(r.set, events[:])
	r.asking.Unlock()
	for _, event := range events[:n] {
		if i, found := find(sockets, int(event.Fd)); found {
			busy = sockets[i].serve(event.Events&^unix.EPOLLOUT != 0, event.Events&unix.EPOLLOUT != 0) || busy
		}
	}
	return busy
}

func serveAll(sockets []*rawSocket, carrying kind) (busy bool) {
	for _, s := range sockets {
		busy = s.channel.carries == carrying && s.serve(true, s.wanted.Load()) || busy
	}
	return busy
}

func find(sockets []*rawSocket, fd int) (int, bool) {
	return slices.BinarySearchFunc(sockets, fd, func(s *rawSocket, fd int) int { return s.fd - fd })
}

func (r *reactor) add(s *rawSocket) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := epoll.Control(r.set, unix.EPOLL_CTL_ADD, s.fd, unix.EPOLLIN); err != nil {
		return err
	}
	sockets := slices.Clone(*r.sockets.Load())
	i, _ := find(sockets, s.fd)
	sockets = slices.Insert(sockets, i, s)
	r.sockets.Store(&sockets)
	return nil
}

// remove does not leave it to close(2), as a child that has yet to exec would
// keep the socket in the set.
func (r *reactor) remove(s *rawSocket) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = epoll.Control(r.set, unix.EPOLL_CTL_DEL, s.fd, 0) // it fails only for what is not in the set
	sockets := slices.DeleteFunc(slices.Clone(*r.sockets.Load()), func(other *rawSocket) bool { return other == s })
	r.sockets.Store(&sockets)
}

func (r *reactor) close() {
	close(r.stop)
	r.gate.Close()
	r.driver.Wait()
	r.asking.Lock()
	_ = unix.Close(r.set) // it holds no data
}
