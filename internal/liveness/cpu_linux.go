package liveness

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime returns what all threads of a process have used, or 0 if it has gone.
func cpuTime(pid int) time.Duration {
	// The clock's number is that which clock_getcpuclockid(3) computes.
	const scheduled = 2
	var used unix.Timespec
	if unix.ClockGettime(^int32(pid)<<3|scheduled, &used) != nil {
		return 0
	}
	return time.Duration(used.Nano())
}
