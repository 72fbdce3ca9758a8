//go:build linux

package shm

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// tick is how often the background goroutine checks that ranks still poll.
	tick = time.Millisecond
	// idleTicks is for how many ticks a peer stays active without sending.
	idleTicks = 4

	// A wait for something that has no event, and is normally over at once, pauses
	// for twice as long each time. So it costs little if a peer is stopped.
	minPause = 50 * time.Microsecond
	maxPause = 8 * time.Millisecond
	// promptLooks is how often the background goroutine looks again before it pauses.
	promptLooks = 4
)

func nextPause(last time.Duration) time.Duration { return min(max(2*last, minPause), maxPause) }

// background makes the progress that no rank does. While ranks poll it leaves
// the doorbell disarmed, so that senders make no system call, and looks every tick.
// Otherwise it arms the doorbell and sleeps.
func (m *module) background() {
	// File.Read would allocate an error at every tick.
	rings, _ := m.rings.SyscallConn() // it fails only for a nil file
	var count [8]byte
	rung := func(fd uintptr) bool {
		_, err := unix.Read(int(fd), count[:])
		return !errors.Is(err, unix.EAGAIN)
	}
	for pause := time.Duration(0); m.ctx.Err() == nil; {
		m.bell.disarm()
		busy := m.sweep()
		var deadline time.Time
		switch {
		case busy:
			pause = 0
			m.age(time.Now())
			continue
		case m.polled.Swap(false) && m.watchers.Load() == 0:
			now := time.Now()
			m.age(now)
			pause, deadline = 0, now.Add(tick)
		default:
			var idle bool
			busy, idle = m.prepareSleep()
			if busy || idle {
				pause = 0
			} else {
				pause = nextPause(pause)
				deadline = time.Now().Add(pause)
			}
		}
		if !busy {
			// A ring, the deadline and Close all mean the same: look again.
			_ = m.rings.SetReadDeadline(deadline)
			_ = rings.Read(rung)
		}
	}
}

// prepareSleep arms the doorbell and looks for work once more. If it has found none and
// the module is still not idle, a record is half written or a rank has a consumer's turn.
func (m *module) prepareSleep() (busy, idle bool) {
	for looks := 0; looks < promptLooks && !busy && !idle; looks++ {
		idle = m.arm()
		busy = m.sweep()
	}
	return busy, idle
}

// sweep is the background goroutine's Poll. It writes no pieces, as it would take a core
// from a rank. It waits for a backlog's lock, whose holder may have looked for room before
// the ring that announced it.
func (m *module) sweep() (busy bool) {
	for p := range m.activePeers() {
		if p.in.ready() && p.in.take() {
			p.receive((*forwarder)(m))
			busy = true
		}
		if p.backlog.pending.Load() {
			p.backlog.mu.Lock()
			busy = p.flushAndUnlock() || busy
		}
	}
	return busy
}

// An idleCount is for how many ticks a peer's FIFO has been at a position.
type idleCount struct {
	position uint32
	ticks    int
}

// age makes the peers dormant that have been idle for long enough.
func (m *module) age(now time.Time) {
	if now.Sub(m.aged) < tick {
		return
	}
	m.aged = now
	for p := range m.activePeers() {
		if position := p.in.position.Load(); position != p.idle.position {
			p.idle = idleCount{position: position}
			continue
		}
		p.idle.ticks++
		if p.idle.ticks >= idleTicks {
			p.idle.ticks = 0
			p.deactivate()
		}
	}
}
