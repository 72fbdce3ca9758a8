package oob

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
)

// A Watch is the report of a heartbeat. Receive leaves out those that repeat the last.
type Watch struct {
	// Timeout is how long the process may be silent from now on, which a program
	// may set for itself. It is 0 for any time.
	Timeout time.Duration
	PID     int // within the process's own namespace
}

func heartbeat(timeout time.Duration) frame {
	milliseconds := uint32(min(timeout.Milliseconds(), math.MaxUint32))
	return frame{kindHeartbeat, milliseconds, binary.BigEndian.AppendUint32(nil, uint32(os.Getpid()))}
}

func parseHeartbeat(f frame) (w Watch, err error) {
	var pid int32
	if _, err := binary.Decode(f.body, binary.BigEndian, &pid); err != nil {
		return w, fmt.Errorf("%w: a heartbeat has %d bytes", ErrProtocol, len(f.body))
	}
	return Watch{time.Duration(f.number) * time.Millisecond, int(pid)}, nil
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
