//go:build linux

package shm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
)

// After the verdicts, these bytes are all that a socket carries.
const (
	heartbeat = iota
	farewell  // from DelProcs
)

const maxMissed = liveness.MaxMissed

func (p *peer) beat() time.Duration { return p.module.config.Timeout / liveness.Ticks }

// listen exchanges heartbeats until the socket ends or the peer is silent.
func (p *peer) listen() error {
	var buf [2 * liveness.Ticks]byte
	detector := liveness.Detector{CPU: p.cpu}
	for silent := false; !silent; silent = detector.Tick(false) {
		p.say(heartbeat)
		for {
			n, err := p.conn.Read(buf[:])
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			}
			if bytes.IndexByte(buf[:n], farewell) >= 0 {
				return errFarewell
			}
			if err != nil {
				return errEnded
			}
			detector.Heard()
		}
	}
	return fmt.Errorf("shm: the peer is silent, and the timeout is %v", p.module.config.Timeout)
}

// say writes a byte and starts a beat. A socket that has failed says so when it is read.
func (p *peer) say(b byte) {
	_ = p.conn.SetDeadline(time.Now().Add(p.beat()))
	_, _ = sockets.Write(p.conn, []byte{b})
}
