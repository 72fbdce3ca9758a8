// Package mpisim runs a job on a simulated cluster, inside the caller's process.
//
// The job runs on the same engine as any other, with the same matching, protocols and algorithms. But
// only one of its goroutines runs at a time, its messages cross a model of a network, and its clock is
// virtual. The seed and the program determine the whole run, on any machine and at any GOMAXPROCS.
//
// On the zero [Platform] nothing takes time, and the seed chooses among the orders that MPI allows.
// That is how mpitest.Explore finds races. On any other platform, [Result.Elapsed] predicts how long
// the job would take. Computing takes no virtual time, so call [mpi.Comm.Sleep] to account for it.
//
// # What a simulated program may do
//
// The simulation schedules a rank's body and the goroutines that it starts with [mpi.Comm.Go]. A call
// of package mpi from any other goroutine is an error. Such a goroutine may still compute for a rank
// that waits for it.
//
// Ranks may wait for each other only in package mpi. While a rank is blocked on a channel, a lock or
// Request.Done, nothing else runs. The job ends with [mpi.ErrDeadlock]:
//
//   - at once if every rank waits in package mpi, whatever the parameter deadlock says;
//   - after 1,000,000 polls if the ranks only poll for messages or failures, and nothing else can
//     happen;
//   - after 2 s if a rank is blocked on a channel, a lock or a timer, or after 10 s if something else
//     in the program is running;
//   - after 10 s if a rank is in time.Sleep;
//   - after 30 s if a rank waits for a pipe or a socket.
//
// A rank that computes, reads a file or spins outside package mpi for 10 s is named in a warning, and
// the others keep waiting. As in any job, ranks that read a window or send messages in an endless loop
// are not reported.
//
// The seed does not control real time, signals, math/rand's global source or the order of a map. A
// context's deadline is in real time too: when nothing else can happen, the job waits for it. For a
// timeout in virtual time, cancel the context from a goroutine of Comm.Go that sleeps first.
//
// The buffers of all ranks are real memory of one process, and the ranks share its package variables.
//
// # What the seed chooses on the zero platform
//
//   - A wildcard receive may match any sender whose message could have arrived. A message can even be
//     overtaken by later messages that it has caused.
//   - A Send or Isend of any size may complete at once, or wait for its receive.
//   - A collective may hold every rank until all have entered it, or release each rank as soon as its
//     part is done. That is also so under the parameter check.
//   - WaitAny and WaitEach take complete requests in any order. Test and Iprobe may miss a message that
//     has been sent. A Put takes effect at any time before its flush.
//   - A message may be up to a second late, so a Sleep of up to a second does not order events. Without
//     check, only a message that a receive from AnySource is waiting for can be that late.
//   - Any call of package mpi may let another goroutine run first.
//
// Messages from one rank to another on one communicator keep their order, as MPI demands. Time passes
// only in Sleep, and when ranks poll or exchange messages for long while something is due later.
//
// Half of the seeds use PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010), and the others draw
// a new priority for each step. A step is a call or the arrival of a message. Suppose that a run has n
// goroutines and connections between ranks, and that a bug needs d ≤ 3 particular orderings within the
// first k ≤ 4,096 steps. A seed then makes those orderings with a probability of at least 1/(6n) for d
// = 1, and at least 1/(60n(2k)^(d-1)) otherwise.
//
// # The model of time
//
// A message's bytes flow through the links of its path, and arrive one latency after the last byte has
// left. Flows share each link by max-min fairness. The messages from one rank to another flow one after
// another. Receives match in the order of virtual time, and the seed breaks ties.
//
// The modelled machine has one process on each host and a core for each rank. Comm.Route names its
// transport "simulated". Algorithms and subgroups are chosen for that machine, and eager_limit,
// unexpected_limit and bsend_limit act as they would there. So a long message pays a round trip for its
// rendezvous.
//
// The model leaves out:
//
//   - headers, packet loss, TCP's slow start, and setting up connections;
//   - the time of reductions, of packing views, and of reading and writing files, which are real;
//   - the messages of recovery: a failure is known everywhere after one latency, Agree and Shrink take
//     two, and a revocation takes none;
//   - the copy of all ranks' colors and keys that Split sends to each host, and the like for windows
//     and files.
//
// # Polls
//
// A poll is a call that a loop may use to wait. It takes 50 ns. These calls are polls:
//
//   - a Test, TestEach, Iprobe or Failure that finds nothing, and any Failed or AckFailed;
//   - a read of a window that would otherwise take no time;
//   - Now, once a rank has called it 10,000 times with no other call between.
//
// A rank counts as waiting once it has polled in vain 100,000 times divided by the number of ranks, but
// at least 1,024 times. Its polls then take longer and longer until a message arrives, and a loop that
// watches the clock ends up to 2% late. So a loop that polls between pieces of work should call Sleep
// for that work.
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
//
// The uplink fields need HostsPerSwitch. A time is at most 24 hours, and a bandwidth is from 1 B/s to 1
// PB/s.
//
// mpirun-go --simulate takes the same fields, spelt like ranks_per_host, as a list or in a file. There
// a time has the unit ns, us, ms or s. A bandwidth is in bytes, such as GB/s and MiB/s, or in bits,
// such as Gbit/s and Gbps. Only 0 needs no unit. A file has lines of the form "key = value" and
// comments that begin with #. It is UTF-8, or UTF-16 with a byte order mark, and has at most 1 MiB. An
// error in it names the line.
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
// The rank's goroutines stop inside their calls, as by runtime.Goexit. Once the transfers that have begun
// are over, their deferred functions run, but cannot communicate. What the rank has sent still arrives,
// and then the others learn of the failure.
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

// Run is [mpi.Run] for a simulated job. It takes the same options, except [mpi.WithLayout].
//
// A job in which nothing more can happen ends at once with [mpi.ErrDeadlock]. A job with a rank that is blocked
// outside the library ends likewise after about two seconds, and Run does not wait for that rank's goroutine.
func Run(ctx context.Context, config Config, body func(world *mpi.Comm) error, opts ...mpi.Option) (Result, error) {
	s := runtime.Simulation{Ranks: config.Ranks, Seed: config.Seed, Platform: platform.Platform(config.Platform)}
	for _, f := range config.Faults {
		s.Faults = append(s.Faults, actors.Fault(f))
	}
	o, err := bridge.Simulate(ctx, s, body, opts)
	return Result{o.Elapsed, o.Messages, o.Bytes, o.Digest}, err
}
