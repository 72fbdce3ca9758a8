//go:build ofi && linux && cgo

package ofi

// #include "fabric.h"
import "C"

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// random returns a number that a stranger cannot guess.
func random() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it never fails
	return binary.LittleEndian.Uint64(b[:])
}

var accesses = [...]C.uint64_t{
	rdma.Buffers: C.FI_SEND | C.FI_RECV | C.FI_READ | C.FI_WRITE,
	rdma.Source:  C.FI_WRITE,
	rdma.Sink:    C.FI_READ,
	rdma.Offered: C.FI_REMOTE_READ,
	rdma.Window:  C.FI_READ | C.FI_WRITE | C.FI_REMOTE_READ | C.FI_REMOTE_WRITE,
}

type region struct {
	port *port
	mr   *C.struct_fid_mr
}

func (p *port) Register(b []byte, use rdma.Use) (rdma.Region, error) {
	if p.mrMode&C.FI_MR_LOCAL == 0 && use != rdma.Offered && use != rdma.Window {
		return rdma.Region{}, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	address, r := memory.Address(b), C.struct_region{result: -C.FI_ENOKEY}
	for tries := 0; r.result == -C.FI_ENOKEY && tries < 8; tries++ { // the key is taken
		r = C.register_region(p.c, C.uintptr_t(address), C.size_t(len(b)), accesses[use], C.uint64_t(random()&p.keyMask), p.mrMode&C.FI_MR_ENDPOINT != 0)
	}
	if r.result != 0 {
		return rdma.Region{}, failed("fi_mr_reg", r.result)
	}
	if p.mrMode&C.FI_MR_VIRT_ADDR == 0 {
		address = 0
	}
	registered := rdma.Region{Key: uint64(r.descriptor), Remote: rdma.Remote{Address: uint64(address), Key: uint64(r.key)}}
	// Posted receives use a region until the endpoint closes. Only one that is bound to the endpoint must close before it.
	if use == rdma.Buffers && p.mrMode&C.FI_MR_ENDPOINT == 0 {
		p.lasting = append(p.lasting, r.mr)
		return registered, nil
	}
	if len(p.regions) == 0 {
		p.regions = append(p.regions, &region{port: p})
	}
	own := p.regions[len(p.regions)-1]
	own.mr, p.regions = r.mr, p.regions[:len(p.regions)-1]
	registered.Closer = own
	return registered, nil
}

func (r *region) Close() error {
	r.port.mu.Lock()
	defer r.port.mu.Unlock()
	r.port.regions = append(r.port.regions, r)
	return closed(C.close_region(r.mr))
}
