package verbs

import (
	"time"

	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// Transport is RDMA through libibverbs. A field that is zero leaves the choice to it.
type Transport struct {
	// Devices names the only ports to use. An entry is a device, such as "mlx5_0", or one of
	// its ports, such as "mlx5_0:1".
	Devices []string
	// GIDIndex is the entry of each port's GID table to use.
	GIDIndex *uint8
	// Partition is the partition key to use on InfiniBand, without its bit for full membership.
	Partition    uint16
	ServiceLevel uint8
	TrafficClass *uint8
	// RetransmitTimeout is the least that a device waits for an acknowledgement.
	RetransmitTimeout time.Duration
	// NoPaging keeps a device from using memory that is not locked.
	NoPaging bool
	// StrictOrder keeps a device's writes to all memory in order.
	StrictOrder bool
}

// Name returns "verbs".
func (Transport) Name() string { return "verbs" }

// Open returns a module for each active port.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) {
	host, err := thisHost()
	if err != nil {
		return nil, err
	}
	return t.openOn(host, config)
}

func (t Transport) openOn(host device.Host, config transports.Config) ([]transports.Module, error) {
	chosen, err := t.choose(host)
	if err != nil {
		return nil, err
	}
	ports := make([]*port, len(chosen))
	for i, c := range chosen {
		ports[i] = &port{choice: c, host: host, ackTimeout: t.ackTimeout(config.Timeout), links: make(map[uint32]*link)}
	}
	modules, err := rdma.Open(t.Name(), config, ports)
	for i, m := range modules {
		modules[i] = module{m.(*rdma.Module)}
	}
	return modules, err
}

// A module also tells the subgroup component ibnet of its port.
type module struct{ *rdma.Module }

// datagramMethod is the one way to connect queue pairs.
const datagramMethod = 1

// Port implements fabric.Module.
func (m module) Port() fabric.Port {
	p := m.Provided().(*port)
	return fabric.Port{
		Number: p.Number, LID: p.LID, Subnet: p.subnetID(), MTU: p.MTU,
		Methods: []fabric.Method{{ID: datagramMethod, Priority: 1, Blob: m.Card()}},
	}
}
