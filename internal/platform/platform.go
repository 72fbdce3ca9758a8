// Package platform describes the machine that a simulated job runs on, and computes how long bytes take
// to cross it.
//
// The start or end of a message costs little more when 65,536 others share its link. It costs more
// where irregular traffic fills many uplinks and the messages end at different times, because each then
// changes the rates across the whole machine. This times the sharing of links alone:
//
//	go test ./internal/platform -run '^$' -bench .
package platform

import (
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
)

// The limits of a platform. They keep sums of times far from overflow.
const (
	MaxDelay     = 24 * time.Hour // of a latency, the jitter and the overhead
	MinBandwidth = 1.0            // bytes a second
	MaxBandwidth = 1e15
)

// MaxRanks keeps a slip from taking all memory, as each simulated rank needs some tens of KiB.
const MaxRanks = 1 << 20

// A Platform is a set of equal hosts under equal switches. A field that is
// zero changes nothing, so nothing takes time on the zero Platform.
// Bandwidths are in bytes a second, and 0 is unlimited.
type Platform struct {
	// RanksPerHost consecutive ranks share a host. 0 means 1.
	RanksPerHost int
	// Latency is the delay from one host to another.
	Latency time.Duration
	// Bandwidth is that of a host's link to its switch, in each direction.
	Bandwidth float64
	// MemoryLatency is the delay between two ranks of one host.
	MemoryLatency time.Duration
	// MemoryBandwidth is shared by all messages within a host.
	MemoryBandwidth float64
	// HostsPerSwitch consecutive hosts share a switch. 0 means all of them.
	HostsPerSwitch int
	// UplinkLatency is added once to a path from one switch to another.
	UplinkLatency time.Duration
	// UplinkBandwidth is that of a switch's link to the others, in each direction.
	UplinkBandwidth float64
	// Jitter bounds a seeded extra delay between hosts. The transport applies it.
	Jitter time.Duration
	// Overhead is a rank's time to send, and to receive, one message between
	// hosts. The transport applies it.
	Overhead time.Duration
}

// Validate returns an error of class fault.ErrArg that names a field out of range.
func (p *Platform) Validate() error {
	for _, f := range p.fields() {
		if err := f.value.check(); err != nil {
			return fmt.Errorf("%w: Platform.%s is %v: %w", fault.ErrArg, f.name, f.value, err)
		}
	}
	if f, found := p.uplinkWithoutSwitches(); found {
		return fmt.Errorf("%w: Platform.%s is set, but without HostsPerSwitch there are no uplinks", fault.ErrArg, f.name)
	}
	return nil
}

// uplinkWithoutSwitches finds a field that describes uplinks where there are none.
func (p *Platform) uplinkWithoutSwitches() (field, bool) {
	for _, f := range p.fields() {
		if f.uplink && !f.value.isZero() && p.HostsPerSwitch == 0 {
			return f, true
		}
	}
	return field{}, false
}

// TakesTime reports whether any message can take time.
func (p *Platform) TakesTime() bool {
	return *p != Platform{RanksPerHost: p.RanksPerHost, HostsPerSwitch: p.HostsPerSwitch}
}

// Host returns the host of a rank.
func (p *Platform) Host(rank int) int { return rank / max(p.RanksPerHost, 1) }

// Hosts returns how many hosts that many ranks occupy.
func (p *Platform) Hosts(ranks int) int {
	if ranks == 0 {
		return 0
	}
	return p.Host(ranks-1) + 1
}

// switchOf returns the switch of a host.
func (p *Platform) switchOf(host int) int {
	if p.HostsPerSwitch == 0 {
		return 0
	}
	return host / p.HostsPerSwitch
}

// LatencyBetween returns the delay from one rank to another, without jitter.
func (p *Platform) LatencyBetween(source, dest int) time.Duration {
	switch from, to := p.Host(source), p.Host(dest); {
	case source == dest:
		return 0
	case from == to:
		return p.MemoryLatency
	case p.switchOf(from) == p.switchOf(to):
		return p.Latency
	default:
		return p.Latency + p.UplinkLatency
	}
}
