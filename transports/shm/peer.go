//go:build linux

package shm

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

var (
	errReleased     = errors.New("shm: the endpoint is released")
	errDisconnected = errors.New("shm: the peer has released its endpoint")
	errEnded        = errors.New("shm: the peer has ended")
)

// A peer is the endpoint to one process, and the receiving end of its FIFO.
type peer struct {
	module     *module
	eagerLimit int
	bell       doorbell   // the peer's
	remoteBit  summaryBit // ours, in the peer's control page
	backlog    backlog
	out        producer
	writer     writer
	_          [2 * cacheLine]byte

	in        consumer
	process   int
	inbox     transports.Inbox
	placement placement // belongs to whoever has taken in
	_         [2 * cacheLine]byte

	conn     *net.UnixConn
	cpu      liveness.CPUClock // the peer's; belongs to listen
	mappings []mapping
	fifo     int        // the peer's, in our segment
	localBit summaryBit // the peer's, in our control page
	idle     idleCount  // belongs to the background goroutine
	cookie   cookie     // that the peer reads
	memory   remote     // the peer's

	ending atomic.Bool     // run is taking the peer apart, so no transfer may begin
	ctx    context.Context // ends when this side gives the peer up
	cancel context.CancelCauseFunc
	ended  chan struct{} // closed when run returns
}

// stop gives the peer up, without waiting.
func (p *peer) stop(cause error) {
	p.cancel(cause)
	_ = p.conn.SetReadDeadline(time.Unix(0, 0)) // ends listen, unless that has ended already
}

// released reports whether Close or DelProcs has stopped the peer.
func (p *peer) released() bool {
	return p.module.ctx.Err() != nil || errors.Is(context.Cause(p.ctx), errReleased)
}

// run watches over the peer, and takes it apart at its end.
func (p *peer) run() {
	defer close(p.ended)
	err := p.listen()
	p.ending.Store(true)
	p.stopWriting()
	// From here on the runtime may reuse buffers that it has offered.
	p.cookie.clear()
	p.module.remove(p)
	report := sync.OnceFunc(func() {
		if !p.released() {
			p.inbox.Lost(err)
		}
	})
	p.stopReceiving(sync.OnceFunc(func() {
		p.cancel(err)
		err = context.Cause(p.ctx)
		p.stopSending(err)
		report()
	}))
	if cause := context.Cause(p.ctx); cause != nil {
		err = cause
	}
	if errors.Is(err, errReleased) {
		p.say(disconnect)
	}
	_ = p.conn.Close()
	p.stopSending(err)
	p.abandonPlacement(err)
	p.bell.close()
	if errors.Is(err, errDisconnected) {
		p.awaitRelease()
	}
	for _, b := range p.mappings {
		b.retire(p.module)
	}
	report()
	p.cancel(err)
}

// awaitRelease waits, after the peer's disconnect, for this side to release its
// endpoint too. Both do when a more exclusive transport reaches the peer, and
// the slower must not take that for a loss. With an endpoint in use it is one.
// A Send that began before the disconnect may still be pushing, hence the looks.
func (p *peer) awaitRelease() {
	const look = 10 * time.Millisecond
	for looks := p.beat() * liveness.MaxMissed / look; looks > 0 && p.out.Claimed() == 0 && p.in.Position() == 0; looks-- {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(look):
		}
	}
}
