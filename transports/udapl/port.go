//go:build udapl && linux && cgo

package udapl

// #include "dat.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// A port implements rdma.Port.
type port struct {
	name   string
	choice *choice

	c       *C.struct_port
	owner   rdma.Owner
	events  *os.File // of its eventfd
	polls   uint
	closing time.Time // since when

	// These are guarded by library.
	endpoints map[C.DAT_EP_HANDLE]*link
	links     map[*rdma.Peer]*link
}

// An address is what a peer knows of a port. It travels field by field.
type address struct {
	IP      [4]byte
	Service uint64
}

func (p *port) String() string { return p.name }

func (p *port) Open(setup rdma.Setup) (d rdma.Description, err error) {
	library.Lock()
	defer library.Unlock()
	p.c, p.owner = (*C.struct_port)(C.calloc(1, C.sizeof_struct_port)), setup.Owner
	p.endpoints, p.links = make(map[C.DAT_EP_HANDLE]*link), make(map[*rdma.Peer]*link)
	name := append([]byte(p.name), 0)
	if result := C.open_adapter(p.c, (*C.char)(unsafe.Pointer(&name[0]))); result != C.DAT_SUCCESS {
		return d, check(C.GoString(p.c.failed), result)
	}
	own := address{IP: [4]byte(memory.Of(&p.c.address.sin_addr))}
	subnet, err := p.choice.subnet(p.name, netip.AddrFrom4(own.IP))
	if err != nil {
		return d, err
	}
	// Each peer may have a greeting under way, a few events, and as many requests to connect.
	others := setup.Requests + setup.Processes
	receives := max(min(setup.Receives, int(p.c.attr.max_evd_qlen)-others), 0)
	if result := C.create_dispatchers(p.c, C.int(others+receives), C.int(256+4*setup.Processes)); result != C.DAT_SUCCESS {
		return d, check(C.GoString(p.c.failed), result)
	}
	eventfd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return d, os.NewSyscallError("eventfd", err)
	}
	p.c.eventfd, p.events = C.int(eventfd), os.NewFile(uintptr(eventfd), "udapl events")
	p.choice.taken[subnet.Addr()], own.Service = p.name, uint64(p.c.service)
	d = rdma.Description{
		Exclusivity: transports.ExclusivityUDAPL, Latency: 2, Network: subnet.Masked().String(), IP: subnet.Addr(),
		Receives: receives, MaxRDMA: int(min(p.c.attr.max_rdma_size, transports.MaxStream)), Pins: true, BreakRevokes: true,
	}
	d.Address, err = binary.Append(nil, binary.LittleEndian, own)
	return d, err
}

const localAccess = C.DAT_MEM_PRIV_LOCAL_READ_FLAG | C.DAT_MEM_PRIV_LOCAL_WRITE_FLAG

var accesses = [...]C.DAT_MEM_PRIV_FLAGS{
	rdma.Buffers: localAccess,
	rdma.Source:  C.DAT_MEM_PRIV_LOCAL_READ_FLAG,
	rdma.Sink:    localAccess,
	rdma.Offered: C.DAT_MEM_PRIV_LOCAL_READ_FLAG | C.DAT_MEM_PRIV_REMOTE_READ_FLAG,
	rdma.Window:  localAccess | C.DAT_MEM_PRIV_REMOTE_READ_FLAG | C.DAT_MEM_PRIV_REMOTE_WRITE_FLAG,
}

type region struct{ lmr C.DAT_LMR_HANDLE }

func (p *port) Register(b []byte, use rdma.Use) (rdma.Region, error) {
	library.Lock()
	defer library.Unlock()
	start := memory.Address(b)
	r := C.register_region(p.c, C.uintptr_t(start), C.size_t(len(b)), accesses[use])
	return rdma.Region{Key: uint64(r.local), Remote: rdma.Remote{Address: uint64(start), Key: uint64(r.remote)}, Closer: region{r.lmr}},
		check("dat_lmr_create", r.result)
}

func (r region) Close() error {
	library.Lock()
	defer library.Unlock()
	return check("dat_lmr_free", C.free_region(r.lmr))
}

func (*port) Receive(int, rdma.Span) error { return errors.ErrUnsupported } // each link has its own queue

// Poll looks at connections mostly when no transfer has completed, so that the end of one follows its messages.
func (p *port) Poll(batch []rdma.Completion) (int, error) {
	library.Lock()
	n := int(C.poll_transfers(p.c, C.int(min(len(batch), len(p.c.batch)))))
	library.Unlock()
	if n < 0 {
		return 0, errors.New("dat_evd_dequeue failed")
	}
	for i, c := range p.c.batch[:n] {
		batch[i] = rdma.Completion{ID: int(c.id), Size: int(c.size), Err: statusError(c.status)}
	}
	p.polls++
	for more := n == 0 || p.polls%64 == 0; more; {
		more = p.pollConnection()
	}
	return n, nil
}

func statusError(status C.DAT_DTO_COMPLETION_STATUS) error {
	switch status {
	case C.DAT_DTO_SUCCESS:
		return nil
	case C.DAT_DTO_ERR_FLUSHED:
		return rdma.ErrDisconnected
	case C.DAT_DTO_ERR_REMOTE_ACCESS:
		return errors.New("a transfer completed with DAT_DTO_ERR_REMOTE_ACCESS")
	case C.DAT_DTO_ERR_TRANSPORT:
		return errors.New("a transfer completed with DAT_DTO_ERR_TRANSPORT, as when the peer is dead or cut off")
	}
	return fmt.Errorf("a transfer completed with DAT status %d", status)
}

func (p *port) Arm() error {
	library.Lock()
	defer library.Unlock()
	if result := C.arm(p.c); result != C.DAT_SUCCESS {
		return check(C.GoString(p.c.failed), result)
	}
	return nil
}

func (p *port) Await() error {
	var count [8]byte
	_, err := p.events.Read(count[:])
	return err
}

// Wake does nothing, as the first completion raises an event whoever takes it.
func (*port) Wake() {}

// Interrupt keeps the descriptor, which the library may still signal.
func (p *port) Interrupt() { _ = p.events.SetReadDeadline(time.Unix(1, 0)) }

func (p *port) Close() error {
	library.Lock()
	defer library.Unlock()
	defer C.fflush(C.stdout) // which has the library's log, and which Go's exit would lose
	if err := check("dat_ia_close", C.close_adapter(p.c)); err != nil {
		return err // and the library may still use the rest
	}
	C.free(unsafe.Pointer(p.c))
	if p.events == nil {
		return nil
	}
	return p.events.Close()
}
