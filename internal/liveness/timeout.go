// Package liveness decides when another process has taken too long.
//
// Each process sends heartbeats to its launcher or daemon, or without mpirun-go to a few other tasks.
// So a process that stops is noticed even before a transport has a connection to it. Those links and
// all transports use a [Detector]. While a debugger holds a process, the launcher tells the others to
// count no ticks.
//
// The package counts ticks of this process's own timers instead of reading a clock. A timer fires once
// however late it is, so a stop of any length, as by Ctrl-Z or a batch system, costs one tick. A job
// that is stopped and continued as a whole therefore finds that none of its timeouts has run out.
package liveness

import (
	"context"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/pace"
)

// Ticks is the number of ticks in a timeout.
const Ticks = 10

// MaxShortage returns how long a connection may wait for its process to have a descriptor. That
// ends well within the timeout, so that the shortage is reported and not the peer's silence.
func MaxShortage(timeout time.Duration) time.Duration {
	return min(timeout/4, pace.Shortage.Of(time.Second))
}

// AfterFunc is [time.AfterFunc] for time in which the process could run. Stop
// reports whether it has kept f from being called.
func AfterFunc(timeout time.Duration, f func()) (stop func() bool) {
	c := &countdown{tick: timeout / Ticks, expire: f, left: Ticks}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(c.tick, c.count)
	return c.stop
}

type countdown struct {
	tick   time.Duration
	expire func()

	mu    sync.Mutex
	timer *time.Timer
	left  int // ticks; not above 0 once it has expired or been stopped
}

func (c *countdown) count() {
	c.mu.Lock()
	if c.left <= 0 || !suspended.Load() {
		c.left--
	}
	left := c.left
	if left > 0 {
		c.timer.Reset(c.tick)
	}
	c.mu.Unlock()
	if left == 0 {
		c.expire()
	}
}

func (c *countdown) stop() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	pending := c.left > 0
	c.left = 0
	c.timer.Stop()
	return pending
}

// WithTimeout returns a context that is cancelled with cause once the process
// has been able to run for timeout. It has no deadline, which a dialer would
// take over and hold against the clock.
func WithTimeout(parent context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := AfterFunc(timeout, func() { cancel(cause) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// A Conn is a connection whose reads and writes can be interrupted.
type Conn interface {
	SetDeadline(time.Time) error
}

// Within calls exchange, whose reads and writes on conn fail as they would at a
// deadline once the process has been able to run for timeout. Conn must have no
// deadline, and has none afterwards.
func Within(conn Conn, timeout time.Duration, exchange func() error) error {
	// SetDeadline fails only on a closed connection, which its next use reports.
	expired := make(chan struct{})
	stop := AfterFunc(timeout, func() {
		_ = conn.SetDeadline(time.Unix(1, 0))
		close(expired)
	})
	err := exchange()
	if !stop() {
		<-expired
		_ = conn.SetDeadline(time.Time{})
	}
	return err
}
