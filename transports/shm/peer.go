//go:build linux

package shm

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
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
