package main

import (
	"time"

	"github.com/mpigo/mpigo/mpi/mpisim"
)

// platforms are stated in docs/collectives.md. They are of plausible kinds, and copy no real machine.
var platforms = map[string]mpisim.Platform{
	"fabric": {Latency: 1500 * time.Nanosecond, Bandwidth: 12.5e9, Overhead: 300 * time.Nanosecond},
	"multicore": {
		Latency: 1500 * time.Nanosecond, Bandwidth: 12.5e9, Overhead: 300 * time.Nanosecond,
		RanksPerHost: 32, MemoryLatency: 300 * time.Nanosecond, MemoryBandwidth: 50e9,
		HostsPerSwitch: 16, UplinkLatency: 500 * time.Nanosecond, UplinkBandwidth: 100e9,
	},
	// With 12 ranks, a host is not one branch of the tree in which floating-point sums are bracketed.
	"ethernet": {
		Latency: 25 * time.Microsecond, Bandwidth: 1.25e9, Overhead: 2 * time.Microsecond,
		RanksPerHost: 12, MemoryLatency: 300 * time.Nanosecond, MemoryBandwidth: 20e9,
	},
}
