//go:build udapl && linux && cgo

package udapl

// #include "dat.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// uDAPL has no datagrams. So until a link is connected, its greeting is the private data of a request
// to connect, which is made with a spare endpoint and rejected. Only when the lower process has heard
// the higher does it ask with the link's own endpoint, and that request is accepted. So two requests
// never cross, and no endpoint that has receives is ever turned down.
const (
	greetingOnly = iota // the byte that follows the greeting
	wantsLink
)

// maxReads is the most RDMA reads that an endpoint has on the wire in each direction.
const maxReads = 4

// A state is how far the connection of a link's endpoint has come.
type state uint8

const (
	unconnected state = iota
	pending           // it is asked for or accepted
	connected
	ended
)

// A link implements rdma.Link.
type link struct {
	port   *port
	peer   *rdma.Peer
	remote address

	// These are guarded by library.
	endpoint, spare C.DAT_EP_HANDLE
	state           state
	heard, broken   bool
}

func (p *port) NewLink(peer *rdma.Peer) (_ rdma.Link, err error) {
	l := &link{port: p, peer: peer}
	if _, err := binary.Decode(peer.Address, binary.LittleEndian, &l.remote); err != nil {
		return nil, rdma.ErrCard
	}
	library.Lock()
	defer library.Unlock()
	if l.endpoint, err = l.newEndpoint(rdma.MaxLinkRequests+1, rdma.MaxLinkReceives); err != nil {
		return nil, err
	}
	p.links[peer] = l
	return l, nil
}

func (l *link) newEndpoint(requests, receives C.int) (endpoint C.DAT_EP_HANDLE, err error) {
	c := l.port.c
	reads := min(c.attr.max_rdma_read_per_ep_in, c.attr.max_rdma_read_per_ep_out, maxReads)
	if err = check("dat_ep_create", C.create_endpoint(c, requests, receives, reads, &endpoint)); err == nil { //nolint:gocritic // it sees cgo's expansion
		l.port.endpoints[endpoint] = l
	}
	return endpoint, err
}

func (l *link) free(endpoint *C.DAT_EP_HANDLE) (err error) {
	if *endpoint != nil {
		delete(l.port.endpoints, *endpoint)
		err, *endpoint = check("dat_ep_free", C.free_endpoint(*endpoint)), nil
	}
	return err
}

func (*link) Details() uint64 { return 0 }

func (l *link) Greet(id int, greeting rdma.Span) (err error) {
	library.Lock()
	defer library.Unlock()
	switch {
	case l.state == ended:
		return rdma.ErrDisconnected
	case l.state == connected:
		return l.post(C.SEND, id, greeting, rdma.Remote{})
	case l.state == pending:
	case l.heard && !l.peer.Lower:
		l.state = pending
		err = l.request(l.endpoint, greeting.Bytes, wantsLink)
	case l.spare == nil:
		if l.spare, err = l.newEndpoint(1, 1); err == nil {
			err = l.request(l.spare, greeting.Bytes, greetingOnly)
		}
	}
	if err != nil {
		return err
	}
	return rdma.ErrBusy // as no completion follows
}

func (l *link) request(endpoint C.DAT_EP_HANDLE, greeting []byte, purpose byte) error {
	data := slices.Concat(greeting, []byte{purpose})
	return check("dat_ep_connect", C.request_connection(endpoint, C.uint32_t(binary.NativeEndian.Uint32(l.remote.IP[:])),
		C.DAT_CONN_QUAL(l.remote.Service), unsafe.Pointer(&data[0]), C.int(len(data))))
}

func (l *link) Connect(uint64) error {
	library.Lock()
	defer library.Unlock()
	l.heard = true
	return nil
}

// pollConnection acts on an event of a connection, and reports whether there was one.
func (p *port) pollConnection() bool {
	event := &p.c.event
	library.Lock()
	found := C.poll_connections(p.c)
	var lost *link
	if found && event.number != C.DAT_CONNECTION_REQUEST_EVENT {
		lost = p.change(event.handle, event.number)
	}
	library.Unlock()
	switch {
	case !bool(found):
	case event.number == C.DAT_CONNECTION_REQUEST_EVENT:
		p.answer(event.handle, memory.Of(&event.data))
	case lost == nil:
	case event.number == C.DAT_CONNECTION_EVENT_DISCONNECTED:
		lost.peer.Lose(rdma.ErrDisconnected)
	default:
		lost.peer.Lose(fmt.Errorf("the connection has failed with DAT event %#x", event.number))
	}
	return bool(found)
}

// change takes an event of an endpoint, and returns its link if that has ended.
func (p *port) change(endpoint C.DAT_EP_HANDLE, event C.DAT_EVENT_NUMBER) (lost *link) {
	switch l := p.endpoints[endpoint]; {
	case l == nil:
	case endpoint == l.spare:
		_ = l.free(&l.spare) // if this fails, closing the adapter frees it
	case event == C.DAT_CONNECTION_EVENT_ESTABLISHED:
		l.state = connected
		if l.broken {
			C.disconnect(endpoint)
		}
	default:
		l.state = ended
		return l
	}
	return nil
}

func (p *port) answer(request C.DAT_CR_HANDLE, data []byte) {
	peer := p.owner.Greeted(data[:rdma.GreetingSize])
	library.Lock()
	l := p.links[peer]
	if l == nil || data[rdma.GreetingSize] != wantsLink || l.state != unconnected || l.broken {
		C.reject_request(request)
		library.Unlock()
		return
	}
	l.state = pending
	err := check("dat_cr_accept", C.accept_request(request, l.endpoint))
	library.Unlock()
	if err != nil {
		peer.Lose(err)
	}
}

func (l *link) post(op C.enum_op, id int, local rdma.Span, remote rdma.Remote) error {
	triplet := C.DAT_LMR_TRIPLET{
		virtual_address: C.DAT_VADDR(memory.Address(local.Bytes)), segment_length: C.DAT_SEG_LENGTH(len(local.Bytes)), lmr_context: C.DAT_LMR_CONTEXT(local.Key),
	}
	return check("dat_ep_post", C.post(l.endpoint, op, C.uint64_t(id), triplet, C.uint64_t(remote.Address), C.uint32_t(remote.Key)))
}

func (l *link) Receive(id int, into rdma.Span) error {
	library.Lock()
	defer library.Unlock()
	return l.post(C.RECEIVE, id, into, rdma.Remote{})
}

func (l *link) Post(r *rdma.Request) (done bool, err error) {
	library.Lock()
	defer library.Unlock()
	if l.state != connected {
		return false, rdma.ErrBusy
	}
	return false, l.post(C.enum_op(r.Op), r.ID, r.Local, r.Remote)
}

// Break keeps the endpoint, as its completions point into it. One that is pending carries nothing yet, and
// is disconnected when it is established, as the library's thread is still at work on it.
func (l *link) Break() {
	library.Lock()
	defer library.Unlock()
	l.broken = true
	if l.state == connected {
		C.disconnect(l.endpoint)
	}
}

// settleTimeout bounds the wait of all a port's links for their requests to connect.
const settleTimeout = 250 * time.Millisecond

func (l *link) connecting() bool {
	library.Lock()
	defer library.Unlock()
	return l.spare != nil || l.state == pending
}

// Close first lets a request to connect end, as the library crashes if an endpoint is freed while its own
// thread works on that. One that outlasts the wait is waiting for the peer, and that thread is idle.
func (l *link) Close() error {
	p := l.port
	if p.closing.IsZero() {
		p.closing = time.Now()
	}
	for l.connecting() && time.Since(p.closing) < settleTimeout {
		if !p.pollConnection() {
			time.Sleep(time.Millisecond)
		}
	}
	library.Lock()
	defer library.Unlock()
	return errors.Join(l.free(&l.spare), l.free(&l.endpoint))
}
