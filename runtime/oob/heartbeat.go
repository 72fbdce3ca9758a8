package oob

import (
	"math"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
)

// heartbeat carries the timeout, because a program may set that itself.
func heartbeat(timeout time.Duration) frame {
	return frame{kind: kindHeartbeat, number: uint32(min(timeout.Milliseconds(), math.MaxUint32))}
}

// beat sends a heartbeat in every tick of the timeout. What the process does
// after the job's end concerns no other, so the last one ends the watch.
func (m *member) beat(timeout time.Duration) {
	ticker := time.NewTicker(timeout / liveness.Ticks)
	defer ticker.Stop()
	for {
		_ = m.send(heartbeat(timeout))
		select {
		case <-ticker.C:
		case <-m.over:
			_ = m.send(heartbeat(0))
			return
		}
	}
}
