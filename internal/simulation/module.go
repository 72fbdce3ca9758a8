package simulation

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/mpigo/mpigo/transports"
)

// Transport is the name of the modelled transport.
const Transport = "simulated"

// A module is the memory of a host, or the network between hosts, as add_procs sees it. All hosts are
// alike, so add_procs runs once for all ranks, on the peers that Hosts lists. The endpoints that it
// chooses stand for the channels to all such peers.
type module struct {
	info  transports.Info
	local bool // it reaches only its own host
}

// Hosts has the names of a rank's own host and of any other.
var Hosts = [...]string{"own", "other"}

// Modules returns those of the modelled transport.
func (s *Scheduler) Modules() []transports.Module {
	info := func(device string, exclusivity int, latency time.Duration, bandwidth float64) transports.Info {
		return transports.Info{
			Device: device, Exclusivity: exclusivity, EagerLimit: math.MaxInt32,
			Latency: int(min(latency.Microseconds(), math.MaxInt32)), Bandwidth: int(min(bandwidth*8/1e6, math.MaxInt32)),
		}
	}
	p := &s.Platform
	return []transports.Module{
		&module{info("memory", transports.ExclusivityShm, p.MemoryLatency, p.MemoryBandwidth), true},
		&module{info("network", transports.ExclusivityTCP, p.Latency, p.Bandwidth), false},
	}
}

var errOtherHost = errors.New("the peer is on another host")

func (m *module) Info() transports.Info { return m.info }

func (*module) Card() []byte { return nil }

func (m *module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	reach := transports.NewReach(len(peers))
	for i, peer := range peers {
		if m.local && peer.Host != Hosts[0] {
			reach.Decline(i, errOtherHost)
		} else {
			reach.Accept(i, new(Channel))
		}
	}
	return reach, nil
}

func (*module) DelProcs([]transports.Endpoint) {}

func (*module) Close() error { return nil }
