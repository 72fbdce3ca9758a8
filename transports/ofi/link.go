//go:build ofi && linux && cgo

package ofi

// #include "fabric.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// A link implements rdma.Link.
type link struct {
	port  *port
	peer  *rdma.Peer
	to    C.fi_addr_t
	token uint64 // that the peer's messages have

	// These are guarded by the port's mu.
	peerToken uint64
	sent      uint64
	received  sequence
}

func (p *port) NewLink(peer *rdma.Peer) (rdma.Link, error) {
	if len(peer.Address) >= maxName {
		return nil, rdma.ErrCard
	}
	name, to := make([]byte, maxName), C.fi_addr_t(0) // however long libfabric takes the name to be
	copy(name, peer.Address)
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := C.fi_av_insert(p.c.av, unsafe.Pointer(&name[0]), 1, &to, 0, nil); n < 0 {
		return nil, failed("fi_av_insert", n)
	} else if n == 0 {
		return nil, rdma.ErrCard
	}
	l := &link{port: p, peer: peer, to: to, token: random() | 1}
	p.links[l.token] = l
	return l, nil
}

func (l *link) Details() uint64 { return l.token }

func (l *link) Greet(id int, greeting rdma.Span) error {
	l.port.mu.Lock()
	defer l.port.mu.Unlock()
	return posted("fi_sendmsg", C.post_send(l.port.c, C.size_t(id), l.to, span(greeting), C.FI_TRANSMIT_COMPLETE))
}

func (l *link) Connect(token uint64) error {
	l.port.mu.Lock()
	defer l.port.mu.Unlock()
	l.peerToken = token
	return nil
}

func (*link) Receive(int, rdma.Span) error { return errors.ErrUnsupported } // the queue is shared

func (l *link) Post(r *rdma.Request) (done bool, err error) {
	p := l.port
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy()
	if r.Op != rdma.Send {
		err = posted("an RDMA operation", C.post_rdma(p.c, C.size_t(r.ID), l.to, span(r.Local),
			C.uint64_t(r.Remote.Address), C.uint64_t(r.Remote.Key), r.Op == rdma.Write))
		p.reading[r.ID] = err == nil && r.Op == rdma.Read
		return false, err
	}
	putPrefix(r.Local.Bytes, l.peerToken, l.sent)
	if done = len(r.Local.Bytes) <= p.inject; done {
		err = posted("fi_inject", C.inject(p.c, l.to, span(r.Local)))
	} else {
		err = posted("fi_sendmsg", C.post_send(p.c, C.size_t(r.ID), l.to, span(r.Local), C.FI_INJECT_COMPLETE))
	}
	if err == nil {
		l.sent++
	}
	return done, err
}

// Break forgets the peer's address. libfabric cannot cancel a read or write, but ofi_rxm
// then closes its connection where configure has told it to, and hardware obeys the regions that are closed next.
func (l *link) Break() {
	p := l.port
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l.token)
	p.ready = l.received.abandon(p.ready)
	// shm would unmap what the peer's queued messages point to. ofi_rxm would crash on a connection that it could
	// not begin, so it is left alone where no transfer can be under way, or where the regions stop them.
	if to := l.to; !p.isShm() && p.core() != "verbs" && l.peerToken != 0 {
		C.fi_av_remove(p.c.av, &to, 1, 0)
	}
}

func (*link) Close() error { return nil }
