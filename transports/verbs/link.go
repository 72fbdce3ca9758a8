package verbs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

const (
	sendDepth = rdma.MaxLinkRequests
	// signalEvery is the longest run of requests with one completion. As it is less
	// than sendDepth, a full queue always has a completion to come.
	signalEvery = 8
)

// A link implements rdma.Link.
type link struct {
	port   *port
	peer   *rdma.Peer
	remote address
	qp     device.QP
	psn    uint32
	inline int
	to     device.Address // nil until the peer's neighbour entry is resolved

	queued atomic.Int32 // places of the send queue that are taken
	run    int32        // unsignalled sends at its end
}

func (p *port) NewLink(peer *rdma.Peer) (_ rdma.Link, err error) {
	// A random start keeps out the late packets of an earlier owner of the queue pair's number.
	l := &link{port: p, peer: peer, psn: rand.Uint32N(1 << 24)}
	if _, err := binary.Decode(peer.Address, binary.LittleEndian, &l.remote); err != nil {
		return nil, rdma.ErrCard
	}
	receives := 0
	if p.limits.SharedReceives == 0 {
		receives = rdma.MaxLinkReceives
	}
	if l.qp, err = p.NewQP(sendDepth, receives); err != nil {
		return nil, err
	}
	l.inline = l.qp.Inline()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links[l.qp.Number()] = l
	return l, nil
}

func (l *link) path() device.Path {
	p := l.port
	return device.Path{
		LID: l.remote.LID, ServiceLevel: p.serviceLevel,
		Global: p.Ethernet || p.NeedsGRH || l.remote.NeedsGRH, GIDIndex: p.gidIndex, GID: l.remote.GID, TrafficClass: p.trafficClass,
	}
}

// busyIfTimedOut has a call repeated that has waited in vain for a neighbour's address. RoCE's
// kernel waits a second for that, which a network can exceed when a whole job asks at once.
func busyIfTimedOut(err error) error {
	if errors.Is(err, syscall.ETIMEDOUT) {
		return fmt.Errorf("its neighbour entry is not resolved: %w (%w)", err, rdma.ErrBusy)
	}
	return err
}

func (l *link) Details() uint64 { return uint64(l.qp.Number())<<32 | uint64(l.psn) }

func (l *link) Greet(id int, greeting rdma.Span) (err error) {
	p := l.port
	if l.to == nil {
		if l.to, err = p.NewAddress(l.path()); err != nil {
			return busyIfTimedOut(err)
		}
	}
	err = rdma.ErrBusy
	if p.greeting.Add(1) <= datagramSends {
		err = l.to.Send(greetingOut|uint64(id), greeting, l.remote.QP)
	}
	if err != nil {
		p.greeting.Add(-1)
	}
	return err
}

func (l *link) Connect(details uint64) error {
	p := l.port
	return busyIfTimedOut(l.qp.Connect(device.Connection{
		Path: l.path(), MTU: min(p.MTU, l.remote.MTU), PeerQP: uint32(details >> 32), PSN: l.psn, PeerPSN: uint32(details),
		ReadsOut: uint8(min(p.limits.ReadsOut, int(l.remote.ReadsIn))), ReadsIn: p.own.ReadsIn, AckTimeout: p.ackTimeout,
	}))
}

func (l *link) Receive(id int, into rdma.Span) error { return l.qp.Receive(uint64(id), into) }

// Post leaves most inline sends unsignalled, as their buffers are free at once.
func (l *link) Post(r *rdma.Request) (done bool, err error) {
	if l.queued.Load() == sendDepth {
		return false, rdma.ErrBusy
	}
	var flags device.Flags
	if r.Op != rdma.Read && len(r.Local.Bytes) <= l.inline {
		flags = device.Inline
	}
	l.queued.Add(1)
	if r.Op == rdma.Send && flags == device.Inline && l.run < signalEvery-1 && l.port.unsignalled.Load() < maxUnsignalled {
		l.run++
		l.port.unsignalled.Add(1)
		return true, l.qp.Post(unsignalled, r, flags)
	}
	places := uint64(l.run + 1)
	l.run = 0
	return false, l.qp.Post(places<<placesShift|uint64(r.ID), r, flags|device.Signalled)
}

// complete frees the places of a request and of the unsignalled ones before it, or none for a receive.
func (l *link) complete(places int32) *rdma.Peer {
	if places > 0 {
		l.queued.Add(-places)
		l.port.unsignalled.Add(1 - places)
	}
	return l.peer
}

// Break keeps the queue pair, so that it hands back each buffer that it has taken from the
// shared queue, and its number is never another's.
func (l *link) Break() { _ = l.qp.Break() } // it fails only if the device is gone

func (l *link) Close() error {
	if l.to == nil {
		return l.qp.Close()
	}
	return errors.Join(l.qp.Close(), l.to.Close())
}
