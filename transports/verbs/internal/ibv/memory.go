//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

// The address is a number, as the memory may lie in an object that has pointers
// elsewhere. The caller has pinned it. Unlike ibv_reg_mr, this call drops the
// optional flags that the kernel does not know.
static struct ibv_mr *register_memory(struct ibv_pd *domain, uintptr_t address, size_t size, unsigned access) {
	return ibv_reg_mr_iova2(domain, (void *)address, size, address, access);
}
*/
import "C"

import (
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// accessFlags are in the order of the bits of a device.Access.
var accessFlags = [...]C.unsigned{
	C.IBV_ACCESS_LOCAL_WRITE, C.IBV_ACCESS_REMOTE_READ, C.IBV_ACCESS_REMOTE_WRITE, C.IBV_ACCESS_ON_DEMAND, C.IBV_ACCESS_RELAXED_ORDERING,
}

type region struct{ mr *C.struct_ibv_mr }

func (a *adapter) Register(b []byte, access device.Access) (rdma.Region, error) {
	var flags C.unsigned
	for bit, flag := range accessFlags {
		if access&(1<<bit) != 0 {
			flags |= flag
		}
	}
	address, size := memory.Address(b), C.size_t(len(b))
	if b == nil {
		size = C.SIZE_MAX
	}
	mr, errno := C.register_memory(a.domain, C.uintptr_t(address), size, flags)
	if mr == nil {
		return rdma.Region{}, failed("ibv_reg_mr", errno)
	}
	return rdma.Region{Key: uint64(mr.lkey), Remote: rdma.Remote{Address: uint64(address), Key: uint64(mr.rkey)}, Closer: region{mr}}, nil
}

// Close ends the device's access, even for transfers that are under way.
func (r region) Close() error { return check("ibv_dereg_mr", C.ibv_dereg_mr(r.mr)) }

func sge(s rdma.Span) C.struct_ibv_sge {
	return C.struct_ibv_sge{addr: C.uint64_t(memory.Address(s.Bytes)), length: C.uint32_t(len(s.Bytes)), lkey: C.uint32_t(s.Key)}
}
