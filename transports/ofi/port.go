//go:build ofi && linux && cgo

package ofi

// #include "fabric.h"
import "C"

import (
	"errors"
	"net/netip"
	"sync"
	"unsafe"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/epoll"
	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// A port implements rdma.Port.
type port struct {
	domain
	info *C.struct_fi_info // only during Open
	job  string

	c       *C.struct_port
	mrMode  C.int
	keyMask uint64
	inject  int
	sleeper

	// mu is held for every call on the domain, which was opened with FI_THREAD_DOMAIN.
	mu        sync.Mutex
	receiving [][]byte         // the buffer of each ID that is a posted receive
	reading   []bool           // by ID
	links     map[uint64]*link // by their tokens
	ready     []rdma.Completion
	refused   []receive          // by the provider, for now
	regions   []*region          // that are closed, for reuse
	lasting   []*C.struct_fid_mr // that are closed after the endpoint
}

type receive struct {
	id   int
	into rdma.Span
}

// maxName is the longest address of an endpoint.
const maxName = 256

func (p *port) Open(setup rdma.Setup) (d rdma.Description, err error) {
	info := p.info
	p.info, p.receiving, p.links = nil, make([][]byte, setup.IDs), make(map[uint64]*link)
	p.reading = make([]bool, setup.IDs)
	p.mrMode, p.inject = info.domain_attr.mr_mode, int(info.tx_attr.inject_size)
	p.keyMask = 1<<(8*min(info.domain_attr.mr_key_size, 8)) - 1
	p.c = C.new_port(C.size_t(setup.IDs))
	if p.c == nil {
		return d, failed("calloc", C.int(C.FI_ENOMEM))
	}
	p.join()
	if result := C.open_port(p.c, info, C.size_t(setup.IDs)); result != 0 {
		return d, failed(C.GoString(p.c.failed), result)
	}
	name, size := make([]byte, maxName), C.size_t(maxName)
	if result := C.get_name(p.c, unsafe.Pointer(&name[0]), &size); result != 0 {
		return d, failed("fi_getname", result)
	}
	d = rdma.Description{
		Exclusivity: transports.ExclusivityOFI, Latency: 2, Network: p.network(), IP: p.address.Addr(), Address: name[:size],
		SharedQueue: true, Receives: min(setup.Receives, int(info.rx_attr.size)), Prefix: prefixSize,
		MaxRDMA: int(min(info.ep_attr.max_msg_size, transports.MaxStream)), Pins: p.mrMode&C.FI_MR_ALLOCATED != 0,
	}
	if info.nic != nil && info.nic.link_attr != nil {
		d.Bandwidth = int(info.nic.link_attr.speed / 1e6)
	}
	if p.isShm() {
		d.IP, d.MaxRDMA = netip.IPv6Loopback(), 0
	} else if !p.isHardware() {
		d.Latency = 10
	}
	if p.c.wait_fd >= 0 {
		p.gate, err = epoll.NewGate(int(p.c.wait_fd))
	}
	return d, err
}

func (p *port) Receive(id int, into rdma.Span) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.receiving[id] = into.Bytes
	return p.post(receive{id, into})
}

// post leaves a receive to a later Poll if the provider has no room for it, as cxi has none under flow control.
func (p *port) post(r receive) error {
	result := C.post_receive(p.c, C.size_t(r.id), span(r.into))
	if result == -C.FI_EAGAIN {
		p.refused = append(p.refused, r)
		return nil
	}
	return posted("fi_recv", result)
}

// postRefused stops at the first that is refused again.
func (p *port) postRefused() (err error) {
	for n := len(p.refused); err == nil && n > 0 && n == len(p.refused); n-- {
		r := p.refused[n-1]
		p.refused = p.refused[:n-1]
		err = p.post(r)
	}
	return err
}

func (p *port) Poll(batch []rdma.Completion) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) > 0 {
		if err := p.postRefused(); err != nil {
			return 0, err
		}
	}
	for len(p.ready) == 0 {
		n := C.poll_port(p.c)
		if n < 0 {
			return 0, failed("fi_cq_read", n)
		} else if n == 0 {
			return 0, nil
		}
		for i := range n {
			p.complete(&p.c.batch[i])
		}
	}
	p.busy()
	n := copy(batch, p.ready)
	p.ready = p.ready[:copy(p.ready, p.ready[n:])]
	return n, nil
}

// complete adds to ready. A message that fails to be injected or received is missed by its receiver's sequence.
func (p *port) complete(polled *C.struct_completion) {
	if polled.id < 0 || int(polled.id) >= len(p.receiving) {
		return
	}
	c := rdma.Completion{ID: int(polled.id)}
	if polled.error != 0 {
		c.Err = failed("a request", polled.error)
	}
	if buffer := p.receiving[c.ID]; buffer != nil {
		c.Size, p.receiving[c.ID] = int(polled.size), nil
		token, number := parsePrefix(buffer[:c.Size])
		if l := p.links[token]; l != nil {
			c.From = l.peer
			p.ready = l.received.add(p.ready, number, c)
			return
		}
	}
	p.reading[c.ID] = false
	p.ready = append(p.ready, c)
}

func (p *port) Arm() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.armed = p.gate != nil && len(p.refused) == 0 && C.try_wait(p.c) == 0
	return nil
}

func (p *port) Close() error {
	if p.c == nil {
		return nil
	}
	p.Interrupt()
	if !p.mayClose() {
		return nil
	}
	return p.leave()
}

func (p *port) destroy() error {
	err := closed(C.close_endpoint(p.c))
	for _, mr := range p.lasting {
		err = errors.Join(err, closed(C.close_region(mr)))
	}
	return errors.Join(err, closed(C.close_port(p.c)))
}
