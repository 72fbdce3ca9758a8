// Package mpisim runs a job on a simulated cluster, inside the caller's process.
//
// The job runs on the same engine as any other, but one of its goroutines runs at a time, its messages cross a model
// of a network, and its clock is virtual. The seed and the program fix the whole run, on any machine.
//
// On the zero [Platform] nothing takes time, and the seed chooses among the orders that MPI allows. That is how
// mpitest.Explore finds races. On any other, [Result.Elapsed] predicts how long the job would take.
//
// Computing takes no virtual time: [mpi.Comm.Sleep] stands for it. A rank must start with [mpi.Comm.Go] any
// goroutine that calls the library, and may wait for other ranks only in the library.
package mpisim

import (
	"context"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/platform"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/runtime"
)

// A Platform describes the simulated machine. Ranks are dealt over its hosts in blocks, and each has a core.
// Messages that cross one link at the same time share its bandwidth by max-min fairness.
//
// A zero field changes nothing: such a latency takes no time, and such a bandwidth is unlimited.
type Platform struct {
	RanksPerHost int           // 0 means 1
	Latency      time.Duration // one way, between two hosts
	Bandwidth    float64       // bytes a second of each host's link, in each direction

	MemoryLatency   time.Duration // one way, between two ranks of a host
	MemoryBandwidth float64       // bytes a second that all messages within a host share

	HostsPerSwitch  int           // 0 puts all hosts under one
	UplinkLatency   time.Duration // added to Latency between hosts under different switches
	UplinkBandwidth float64       // bytes a second from each switch to the others, and back

	Jitter   time.Duration // the most that the seed adds to the latency of a message between hosts
	Overhead time.Duration // what a rank takes to send or to receive such a message, one after another
}

// A Config describes a simulated job.
type Config struct {
	Ranks    int // from 1 to 1,048,576
	Seed     uint64
	Platform Platform
	Faults   []Fault
}

// A Fault kills a rank at a virtual time, unless its body has returned by then. That ends the job,
// unless it has [mpi.WithRecovery].
//
// The rank's goroutines stop inside their calls, as by runtime.Goexit. Their deferred functions run, but
// cannot communicate. What the rank has sent still arrives, and then the others learn of the failure.
type Fault struct {
	Rank int
	At   time.Duration
}

// A Result is what a job has done, up to its end or its failure.
type Result struct {
	// Elapsed is the virtual time at which the last body has ended.
	Elapsed time.Duration
	// Messages counts sends, including those within collectives, and operations on windows. Bytes is their data.
	Messages, Bytes int64
	// Digest is that of the order of all matches. Equal runs have the same, under one version of mpigo.
	Digest uint64
}

// Run is [mpi.Run] for a simulated job. It takes the same options, but for [mpi.WithLayout].
//
// A job in which nothing more can happen ends at once with [mpi.ErrDeadlock]. So does, after about two seconds,
// one with a rank that is blocked outside the library. Run cannot wait for that rank's goroutine.
func Run(ctx context.Context, config Config, body func(world *mpi.Comm) error, opts ...mpi.Option) (Result, error) {
	s := runtime.Simulation{Ranks: config.Ranks, Seed: config.Seed, Platform: platform.Platform(config.Platform)}
	for _, f := range config.Faults {
		s.Faults = append(s.Faults, actors.Fault(f))
	}
	o, err := bridge.Simulate(ctx, s, body, opts)
	return Result{o.Elapsed, o.Messages, o.Bytes, o.Digest}, err
}
