package liveness

import "time"

// A CPUClock tells a process of this host that computes from one that is silent.
// Go has no priorities, so where thousands of goroutines compute on each thread,
// the one that sends heartbeats may not get its turn within the timeout.
type CPUClock struct {
	PID  int // 0 if unknown
	used time.Duration
}

// advanced reports whether the process has used the processor since the last
// call. It is false where the system does not tell.
func (c *CPUClock) advanced() bool {
	if c.PID <= 0 {
		return false
	}
	before := c.used
	c.used = cpuTime(c.PID)
	return c.used > before
}
