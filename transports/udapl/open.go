//go:build udapl && linux && cgo

package udapl

/*
#cgo LDFLAGS: -ldat2
#include "dat.h"

enum { MAX_ADAPTERS = 256 };

static DAT_RETURN list_adapters(DAT_PROVIDER_INFO *infos, DAT_COUNT *n) {
	DAT_PROVIDER_INFO *pointers[MAX_ADAPTERS];
	for (int i = 0; i < MAX_ADAPTERS; i++)
		pointers[i] = &infos[i];
	return dat_registry_list_providers(MAX_ADAPTERS, n, pointers);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/internal/subnet"
)

// Built says whether the program has the transport.
const Built = true

// library is held for every call, as the providers say that they are not thread-safe.
var library sync.Mutex

func (t Transport) open(config transports.Config) ([]transports.Module, error) {
	include, err := subnet.ParseFilter(t.Include)
	if err != nil {
		return nil, err
	}
	// By default the library logs into the program's standard output, even each registration that fails.
	if _, set := os.LookupEnv("DAPL_DBG_TYPE"); !set {
		_ = os.Setenv("DAPL_DBG_TYPE", "0") // it fails only for a bad name
	}
	names, err := listAdapters()
	if err != nil {
		return nil, err
	}
	c := &choice{include: include, networks: subnet.Local(), taken: make(map[netip.Addr]string)}
	var ports []*port
	for _, name := range names {
		if include.IsEmpty() || include.MayMatch(name) {
			ports = append(ports, &port{name: name, choice: c})
		}
	}
	if ports == nil {
		return nil, errors.New(`the DAT registry has no adapter that the parameter "udapl_include" names`)
	}
	return rdma.Open(t.Name(), config, ports)
}

func listAdapters() (names []string, err error) {
	library.Lock()
	defer library.Unlock()
	infos, n := make([]C.DAT_PROVIDER_INFO, C.MAX_ADAPTERS), C.DAT_COUNT(0)
	if result := C.list_adapters(&infos[0], &n); result != C.DAT_SUCCESS || n == 0 {
		return nil, errors.New("the DAT registry, which is /etc/dat.conf or the file that DAT_OVERRIDE names, lists no adapter")
	}
	for i := range n {
		names = append(names, C.GoString(&infos[i].ia_name[0]))
	}
	return names, nil
}

// A choice decides which adapters are used. An adapter's address is known only once it is open.
type choice struct {
	include  subnet.Filter
	networks []netip.Prefix
	taken    map[netip.Addr]string // by which adapter
}

// subnet returns an adapter's address with its mask, or why it is not used. The registry
// usually lists a port once for each way to connect, and the first that opens is taken.
func (c *choice) subnet(name string, ip netip.Addr) (netip.Prefix, error) {
	if ip.IsUnspecified() {
		return netip.Prefix{}, errors.New("it has no IPv4 address")
	}
	if other := c.taken[ip]; other != "" {
		return netip.Prefix{}, fmt.Errorf("it has the address of %s", other)
	}
	address, included := c.include.Match(name, subnet.Of(ip, c.networks))
	if !included && !c.include.IsEmpty() {
		return netip.Prefix{}, errors.New(`left out by the parameter "udapl_include"`)
	}
	return address, nil
}

// check describes the result of a call. A lack of resources may be one of locked memory.
func check(call string, result C.DAT_RETURN) error {
	if result == C.DAT_SUCCESS {
		return nil
	}
	if result&C.DAT_TYPE_MASK == C.DAT_INSUFFICIENT_RESOURCES {
		return os.NewSyscallError(call, syscall.ENOMEM)
	}
	var major, minor *C.char
	if C.dat_strerror(result, &major, &minor) != C.DAT_SUCCESS { //nolint:gocritic // it sees cgo's expansion
		return fmt.Errorf("%s: error %#x", call, result)
	}
	return fmt.Errorf("%s: %s", call, strings.TrimSpace(C.GoString(major)+" "+C.GoString(minor)))
}
