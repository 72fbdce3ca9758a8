//go:build linux

package shm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/sockets"
)

// After the verdicts, these bytes are all that a socket carries.
const (
	heartbeat = iota
	farewell  // from DelProcs
)

// A peer is silent once maxMissed beats in a row have passed without a sign of
// life. With the beat of the last sign, that leaves one to spare within the timeout.
const (
	beatsPerTimeout = 8
	maxMissed       = beatsPerTimeout - 2
)

func (p *peer) beat() time.Duration { return p.module.config.Timeout / beatsPerTimeout }

// listen exchanges heartbeats until the socket ends or the peer is silent. It
// counts beats, not time: a job that is stopped and continued misses only one.
func (p *peer) listen() error {
	var buf [2 * beatsPerTimeout]byte
	for missed := 0; missed < maxMissed; {
		p.say(heartbeat)
		missed++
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
			missed = 0
		}
		if p.cpu.Advanced() {
			missed = 0
		}
	}
	return fmt.Errorf("shm: the peer is silent, and the timeout is %v", p.module.config.Timeout)
}

// say writes a byte and starts a beat. A socket that has failed says so when it is read.
func (p *peer) say(b byte) {
	_ = p.conn.SetDeadline(time.Now().Add(p.beat()))
	_, _ = sockets.Write(p.conn, []byte{b})
}
