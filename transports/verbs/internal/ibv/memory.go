//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

// The address is a number, as the memory may lie in an object that has pointers
// elsewhere. The caller has pinned it.
static struct ibv_mr *register_memory(struct ibv_pd *domain, uintptr_t address, size_t size, int access) {
	return (ibv_reg_mr)(domain, (void *)address, size, access);
}
*/
import "C"

import (
	"runtime"

	"github.com/mpigo/mpigo/internal/memory"
)

// Access is what may be done to a region.
type Access int

// A peer may do only what both the region and the queue pair allow.
const (
	LocalRead   Access = 0                        // by sends and writes; every region allows it
	LocalWrite  Access = C.IBV_ACCESS_LOCAL_WRITE // by receives, and by reads that this side starts
	RemoteRead  Access = C.IBV_ACCESS_REMOTE_READ
	RemoteWrite Access = C.IBV_ACCESS_REMOTE_WRITE // needs LocalWrite too
)

// A Region is memory that is pinned, and registered with a device.
type Region struct {
	mr     *C.struct_ibv_mr
	pinner runtime.Pinner
}

// Register makes a region of b, which is not empty.
func (d *Device) Register(b []byte, access Access) (*Region, error) {
	r := new(Region)
	r.pinner.Pin(&b[0])
	var errno error
	r.mr, errno = C.register_memory(d.domain, C.uintptr_t(memory.Address(b)), C.size_t(len(b)), C.int(access))
	if r.mr == nil {
		r.pinner.Unpin()
		return nil, failed("ibv_reg_mr", errno)
	}
	return r, nil
}

// Close ends the device's access, even for transfers that are under way.
func (r *Region) Close() error {
	defer r.pinner.Unpin()
	return check("ibv_dereg_mr", C.ibv_dereg_mr(r.mr))
}

// A Span is some bytes of a region, as a work request names them.
type Span struct {
	address   C.uint64_t
	size, key C.uint32_t
}

// Span returns the span of b, which lies in the region.
func (r *Region) Span(b []byte) Span {
	return Span{C.uint64_t(memory.Address(b)), C.uint32_t(len(b)), r.mr.lkey}
}

// A Remote is a place in a region, as a peer names it.
type Remote struct {
	Address uint64
	Key     uint32
}

// Add returns the place n bytes further on.
func (r Remote) Add(n int) Remote { return Remote{r.Address + uint64(n), r.Key} }

// Remote returns the start of the region.
func (r *Region) Remote() Remote { return Remote{uint64(uintptr(r.mr.addr)), uint32(r.mr.rkey)} }
