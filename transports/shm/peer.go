//go:build linux

package shm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
	"github.com/mpigo/mpigo/transports"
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

var (
	errReleased = errors.New("shm: the endpoint is released")
	errFarewell = errors.New("shm: the peer has released its endpoint")
	errEnded    = errors.New("shm: the peer has ended")
)

// A peer is the endpoint to one process, and the receiving end of its FIFO.
type peer struct {
	module     *module
	eagerLimit int
	bell       doorbell // the peer's
	backlog    backlog
	out        producer
	_          [2 * cacheLine]byte

	in        consumer
	inbox     transports.Inbox
	placement placement // belongs to whoever has taken in
	_         [2 * cacheLine]byte

	conn     *net.UnixConn
	cpu      liveness.CPUClock // the peer's; belongs to listen
	mappings []mapping
	door     *door         // the peer's
	absences atomic.Uint32 // how often in a row it has not attended
	beacon   beacon        // that the peer reads
	memory   remote        // the peer's

	ctx    context.Context // ends when this side gives the peer up
	cancel context.CancelCauseFunc
	ended  chan struct{} // closed when run returns
}

// stop gives the peer up, without waiting.
func (p *peer) stop(cause error) {
	p.cancel(cause)
	_ = p.conn.CloseRead() // ends listen, unless that has ended already
}

// released reports whether Close or DelProcs has stopped the peer.
func (p *peer) released() bool {
	return p.module.ctx.Err() != nil || errors.Is(context.Cause(p.ctx), errReleased)
}

// run watches over the peer, and takes it apart at its end.
func (p *peer) run() {
	defer close(p.ended)
	err := p.listen()
	// From here on the runtime may reuse buffers that it has offered.
	p.beacon.extinguish()
	p.module.remove(p)
	p.stopReceiving()
	if cause := context.Cause(p.ctx); cause != nil {
		err = cause
	}
	if errors.Is(err, errReleased) {
		p.say(farewell)
	}
	_ = p.conn.Close()
	p.stopSending(err)
	p.abandonPlacement(err)
	p.bell.close()
	for _, b := range p.mappings {
		b.retire(p.module)
	}
	// The peer may have died between disarming our doorbell and ringing it.
	p.module.bell.ring()

	if errors.Is(err, errFarewell) {
		p.awaitRelease()
	}
	if !p.released() {
		p.inbox.Lost(err)
	}
	p.cancel(err)
}

// awaitRelease waits, after the peer's farewell, for this side to release its
// endpoint too. Both do when a more exclusive transport reaches the peer, and
// the slower must not take that for a loss. With an endpoint in use it is one.
// A Send that began before the farewell may still be pushing, hence the looks.
func (p *peer) awaitRelease() {
	const look = 10 * time.Millisecond
	for looks := p.beat() * maxMissed / look; looks > 0 && p.out.tail.Load() == 0 && p.in.head.slot == 0; looks-- {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(look):
		}
	}
}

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
