// Package fake is an RDMA device in memory, for tests. It can have the properties that Soft-RoCE lacks,
// and enforces the rules that only hardware does. A request takes effect before its post returns,
// unless it has to wait for a receive or the wire drops it.
package fake

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// A Fabric joins devices. Its lock guards them all.
type Fabric struct {
	// Drops, unless nil, says whether the wire loses a packet with that many bytes of payload.
	Drops func(from, to [16]byte, size int) bool

	mu         sync.Mutex
	numbers    uint32 // of queue pairs and keys
	pairs      map[uint32]*queuePair
	violations []error
}

// Violations returns what would have broken a real device.
func (f *Fabric) Violations() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.violations...)
}

func (f *Fabric) violate(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	f.violations = append(f.violations, err)
	return err
}

func (f *Fabric) number() uint32 {
	f.numbers++
	return f.numbers
}

// A Host implements device.Host.
type Host struct {
	*Fabric
	Models     map[string]device.Attributes // of its devices, by name; one without ports cannot be opened
	Addresses  []netip.Prefix               // of every network interface
	MaxLocked  int                          // bytes, or 0 for no limit
	Strict     bool                         // it refuses relaxed ordering for a region of all memory
	locked     int
	notReadies int
}

// Devices implements device.Host.
func (h *Host) Devices() ([]string, error) { return slices.Collect(maps.Keys(h.Models)), nil }

// Networks implements device.Host.
func (h *Host) Networks(int) []netip.Prefix { return h.Addresses }

// Open implements device.Host.
func (h *Host) Open(name string) (device.Device, error) {
	if h.Models[name].Ports == nil {
		return nil, errors.New("permission denied")
	}
	return &adapter{
		Host: h, attributes: h.Models[name], regions: make(map[uint64]*region), event: make(chan struct{}, 1), interrupted: make(chan struct{}),
	}, nil
}

// Locked returns how many bytes the host's regions lock.
func (h *Host) Locked() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.locked
}

// NotReady returns how often a message to the host has found no receive.
func (h *Host) NotReady() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.notReadies
}
