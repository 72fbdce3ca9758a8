package launch

import (
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
)

// A node reports a child that has missed ticksToReport, and the supervisor gives
// it ticksToLose more. The last tick of the timeout is left for ending the job.
const (
	ticksToReport = 3
	ticksToLose   = liveness.Ticks - ticksToReport - 1
)

// A watch is how a node notices that a child has fallen silent, whatever
// transports that uses. Until the first heartbeat, a child may compute for as
// long as it likes, and is silent only while the kernel says that it is stopped.
type watch struct {
	timeout time.Duration // 0 if the child is not watched
	timer   *time.Timer
	beating bool // it has sent a heartbeat
	stopped int  // ticks in a row, before that
	silent  bool // as last reported
}

// setWatch starts watching c, changes its timeout, or for 0 ends the watch.
func (n *node) setWatch(c *child, timeout time.Duration) {
	if c.watch.timer != nil {
		c.watch.timer.Stop()
	}
	c.watch.timeout = timeout
	n.tick(c)
}

// tick reports when c falls silent, and when it is heard again.
func (n *node) tick(c *child) {
	w := &c.watch
	watched := w.timeout > 0 && c.alive()
	if silent := watched && c.missed() >= ticksToReport; silent != w.silent {
		w.silent = silent
		n.report(silenceEvent{c.Index, silent, w.timeout})
	}
	switch {
	case !watched:
	case w.timer == nil:
		w.timer = time.AfterFunc(w.timeout/liveness.Ticks, func() { n.tasks.Put(func() { n.tick(c) }) })
	default:
		w.timer.Reset(w.timeout / liveness.Ticks)
	}
}

// missed counts a tick, and returns how many have passed without a sign of life.
func (c *child) missed() int {
	switch {
	case c.watch.beating:
		return c.link.Tick()
	case c.isStopped():
		c.watch.stopped++
	default:
		c.watch.stopped = 0
	}
	return c.watch.stopped
}
