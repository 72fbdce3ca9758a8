//go:build ofi && linux && cgo

package ofi

// #cgo LDFLAGS: -lfabric -ldl
// #include "fabric.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/internal/subnet"
)

var configuring sync.Once

// configure sets what libfabric takes only from the environment, and only at its first call.
func configure(processes int) {
	// Its cache of registrations learns of freed memory from the C library, which Go does not use.
	// A cached key would also outlive its transfer.
	_ = os.Setenv("FI_MR_CACHE_MAX_COUNT", "0") // it fails only for a bad name
	// It makes its queues for so many peers: by default 1024, which is too long for some devices and too short for some jobs.
	const leastPeers = 64
	setDefault("FI_UNIVERSE_SIZE", max(processes, leastPeers))
	// With a receive queue for each connection, ofi_rxm posts to one that it has freed if a message arrives as it closes.
	setDefault("FI_OFI_RXM_USE_SRX", 1)
	// It would fill the shared queue with 4096 buffers of its own, which is 64 MiB, however small the job.
	setDefault("FI_OFI_RXM_MSG_RX_SIZE", min(max(8*processes, 128), 4096))
	// Or else ofi_rxm goes on with the reads and writes of a link that is broken.
	if !closingCrashesReads() {
		setDefault("FI_AV_REMOVE_CLEANUP", 1)
	}
	// Within a machine efa would use the provider shm, with the faults that isShm lists, and then has no descriptor to wait for.
	setDefault("FI_EFA_ENABLE_SHM_TRANSFER", 0)
}

func setDefault(variable string, value int) {
	_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), strconv.Itoa(value)))
}

func (t Transport) open(config transports.Config) (modules []transports.Module, err error) {
	err = t.withPorts(config, func(ports []*port) error {
		modules, err = rdma.Open(t.Name(), config, ports)
		return err
	})
	return modules, err
}

// withPorts calls open with a port for each chosen domain. They can be opened only within that call.
func (t Transport) withPorts(config transports.Config, open func([]*port) error) error {
	configuring.Do(func() { configure(config.Processes) })
	var provider *C.char
	if t.Provider != "" {
		provider = C.CString(t.Provider)
	}
	var first *C.struct_fi_info
	if result := C.get_info(provider, &first); result == -C.FI_ENODATA { //nolint:gocritic // it sees the code that cgo generates
		return fmt.Errorf("libfabric has no provider%s with reliable datagrams and RDMA here; fi_info lists those that it has", t.wanted())
	} else if result != 0 {
		return failed("fi_getinfo", result)
	}
	defer C.fi_freeinfo(first)
	var infos []*C.struct_fi_info
	var domains []domain
	networks := subnet.Local()
	for info := first; info != nil; info = info.next {
		infos, domains = append(infos, info), append(domains, describe(len(infos), info, networks))
	}
	chosen, err := t.choose(domains, config.OneMachine)
	if err != nil {
		return err
	}
	ports := make([]*port, len(chosen))
	for i, d := range chosen {
		ports[i] = &port{domain: d, info: infos[d.index], job: string(config.Secret)}
	}
	return open(ports)
}

func (t Transport) wanted() string {
	if t.Provider != "" {
		return fmt.Sprintf(" %q", t.Provider)
	}
	if filter := os.Getenv("FI_PROVIDER"); filter != "" {
		return fmt.Sprintf(" within FI_PROVIDER=%s", filter)
	}
	return ""
}

func describe(index int, info *C.struct_fi_info, networks []netip.Prefix) domain {
	d := domain{index: index, provider: C.GoString(info.fabric_attr.prov_name), name: C.GoString(info.domain_attr.name)}
	var ip netip.Addr
	switch {
	case info.src_addr == nil:
	case info.addr_format == C.FI_SOCKADDR_IN:
		ip = netip.AddrFrom4((*syscall.RawSockaddrInet4)(info.src_addr).Addr)
	case info.addr_format == C.FI_SOCKADDR_IN6:
		ip = netip.AddrFrom16((*syscall.RawSockaddrInet6)(info.src_addr).Addr)
	}
	d.address = subnet.Of(ip, networks)
	if d.core() == "verbs" {
		device, _, _ := strings.Cut(d.name, "-")
		path, _ := os.Readlink("/sys/class/infiniband/" + device)
		d.emulated = strings.Contains(path, "/virtual/") || strings.HasPrefix(device, "rxe") || strings.HasPrefix(device, "siw")
	}
	return d
}

// failed describes a call that has returned an error of libfabric, or its negative.
func failed[T C.int | C.ssize_t](call string, result T) error {
	code := max(result, -result)
	if code < C.FI_ERRNO_OFFSET {
		return os.NewSyscallError(call, syscall.Errno(code))
	}
	return os.NewSyscallError(call, errors.New(C.GoString(C.fi_strerror(C.int(code)))))
}

func closed(result C.int) error {
	if result != 0 {
		return failed("fi_close", result)
	}
	return nil
}

// posted describes the result of a call that may ask to be repeated.
func posted(call string, result C.ssize_t) error {
	switch result {
	case 0:
		return nil
	case -C.FI_EAGAIN:
		return rdma.ErrBusy
	}
	return failed(call, result)
}

func span(s rdma.Span) C.struct_span {
	return C.struct_span{C.uintptr_t(memory.Address(s.Bytes)), C.size_t(len(s.Bytes)), C.uint64_t(s.Key)}
}
