//go:build linux

package shm

import (
	"errors"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// tick is how often the background goroutine checks that ranks still poll.
const tick = time.Millisecond

// Poll implements transports.Poller.
func (m *module) Poll() (busy bool) {
	if !m.polled.Load() {
		m.polled.Store(true)
	}
	for _, p := range *m.live.Load() {
		if turn, ok := p.in.ready(); ok && p.in.turn.CompareAndSwap(turn, taken) {
			p.receive()
			busy = true
		}
		if p.backlog.pending.Load() && p.backlog.mu.TryLock() {
			busy = p.flushAndUnlock() || busy
		}
	}
	runtime.KeepAlive(m)
	return busy
}

// Watch implements transports.Poller.
func (m *module) Watch() {
	if m.watchers.Add(1) != 1 {
		return
	}
	m.bell.armed.Store(1)
	for _, p := range *m.live.Load() {
		if _, ok := p.in.ready(); ok || p.backlog.pending.Load() {
			m.bell.answer()
			break
		}
	}
	runtime.KeepAlive(m)
}

// Unwatch implements transports.Poller. The doorbell stays armed until its next
// ring, as the background goroutine may be relying on it.
func (m *module) Unwatch() { m.watchers.Add(-1) }

// background makes the progress that no rank does. While ranks poll it leaves
// the doorbell alone, so that senders make no system call, and looks every tick.
// Otherwise it arms the doorbell and sleeps.
func (m *module) background() {
	// File.Read would allocate an error at every tick.
	rings, _ := m.rings.SyscallConn() // it fails only for a nil file
	var count [8]byte
	rung := func(fd uintptr) bool {
		_, err := unix.Read(int(fd), count[:])
		return !errors.Is(err, unix.EAGAIN)
	}
	for m.ctx.Err() == nil {
		if m.sweep() {
			continue
		}
		var deadline time.Time
		if m.polled.Swap(false) && m.watchers.Load() == 0 {
			deadline = time.Now().Add(tick)
		} else if m.bell.armed.Store(1); m.sweep() {
			continue
		}
		// A ring, the deadline and Close all mean the same: look again.
		_ = m.rings.SetReadDeadline(deadline)
		_ = rings.Read(rung)
	}
}

// sweep is the background goroutine's Poll. It waits for a backlog's lock,
// whose holder may have looked for room before the ring that announced it.
func (m *module) sweep() (busy bool) {
	for _, p := range *m.live.Load() {
		if turn, ok := p.in.ready(); ok && p.in.turn.CompareAndSwap(turn, taken) {
			p.receive()
			busy = true
		}
		if p.backlog.pending.Load() {
			p.backlog.mu.Lock()
			busy = p.flushAndUnlock() || busy
		}
	}
	return busy
}
