//go:build linux

package shm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
)

// After the verdicts, these bytes are all that a socket carries.
const (
	heartbeat  = iota
	disconnect // from DelProcs
)

func (p *peer) beat() time.Duration { return p.module.config.Timeout / liveness.Ticks }

// listen exchanges heartbeats until the socket ends or the peer is silent.
func (p *peer) listen() error {
	var buf [2 * liveness.Ticks]byte
	detector := liveness.Detector{CPU: p.cpu}
	for silent := false; !silent; silent = detector.Tick(false) {
		p.say(heartbeat)
		for p.ctx.Err() == nil { // after say, which may have undone the deadline that stop sets
			n, err := p.conn.Read(buf[:])
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			}
			if bytes.IndexByte(buf[:n], disconnect) >= 0 {
				return errDisconnected
			}
			if err != nil {
				return errEnded
			}
			detector.Heard()
		}
		if p.ctx.Err() != nil {
			return context.Cause(p.ctx)
		}
	}
	return fmt.Errorf("shm: the peer is silent, and the timeout is %v", p.module.config.Timeout)
}

// say writes a byte and starts a beat. A socket that has failed says so when it is read.
func (p *peer) say(b byte) {
	_ = p.conn.SetDeadline(time.Now().Add(p.beat()))
	_, _ = sockets.Write(p.conn, []byte{b})
}
