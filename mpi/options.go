package mpi

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"

	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime"
	"github.com/mpigo/mpigo/transports"
)

// An Option changes how a job runs.
type Option func(*options)

type options struct {
	runtime.Config
	settings                []params.Setting
	layout                  bool
	hosts, processesPerHost int
	err                     error
}

func gather(settings []params.Setting, opts []Option) *options {
	o := &options{settings: settings, hosts: 1, processesPerHost: 1}
	o.Logger = slog.New(slog.DiscardHandler)
	for _, opt := range opts {
		if opt != nil {
			opt(o)
		}
	}
	return o
}

func (o *options) reject(what string) { o.err = cmp.Or(o.err, fmt.Errorf("%w: %s", ErrArg, what)) }

// WithParam sets a parameter, over mpirun-go's --mca and the environment.
// "mpirun-go info" lists the names.
func WithParam(name, value string) Option {
	return func(o *options) {
		o.settings = append(o.settings, params.Setting{Name: name, Value: value, Origin: "WithParam"})
	}
}

// WithStdout sends the output of [Comm.Stdout] to w instead of os.Stdout. Only
// one goroutine at a time writes to w.
func WithStdout(w io.Writer) Option {
	return func(o *options) {
		o.Stdout = w
		if w == nil {
			o.reject("the writer of WithStdout is nil; io.Discard drops output")
		}
	}
}

// WithLogger sends hang reports and warnings to l, each as the message of one
// record at level Warn. By default [Main] prints them on standard error, and [Run]
// and [Join] drop them.
func WithLogger(l *slog.Logger) Option {
	return func(o *options) {
		if l == nil {
			o.reject("the logger of WithLogger is nil; slog.DiscardHandler drops records")
		}
		o.Logger = l
	}
}

// WithLayout has [Run] deal the ranks in blocks over virtual hosts and processes
// inside the one real process. They use the real transports: self within a
// process, shm within a host, and TCP on loopback between hosts. With fewer
// ranks than processes, the last processes are left out.
//
// A layout has at most 1,024 processes. Their ranks still share package variables. A job with a layout
// cannot run in a testing/synctest bubble.
func WithLayout(hosts, processesPerHost int) Option {
	return func(o *options) { o.layout, o.hosts, o.processesPerHost = true, hosts, processesPerHost }
}

// WithRecovery lets the job continue after ranks have failed, as in ULFM, the fault-tolerance proposal
// for MPI. Calls that need a failed rank return [ErrProcFailed], and the survivors carry on with
// [Comm.Revoke], [Comm.Agree] and [Comm.Shrink]. Those methods also work without the option. Every
// process of the job must give it.
//
// # What the job survives
//
// A rank fails when its body returns an error, panics or calls runtime.Goexit, and when a
// goroutine of [Comm.Go] does one of the last two. Under mpirun-go, all ranks of a process also fail when
// it is killed, crashes or exits. mpirun-go kills a process that is stopped or frozen for peer_timeout,
// and one of two processes that cannot reach each other. Under [Run], another launcher or a
// rendezvous, the loss of a process ends the job.
//
// These always end the job: [Comm.Abort]; a panic in a reduction's operator; a proved
// deadlock; a finding of the parameter check; having no descriptor left for a peer; the loss of the
// launcher or of a host's daemon; and the death of a process before the ranks start.
//
// A rank that hangs or computes for ever has not failed. Failed ranks are not replaced.
//
// # The job's result
//
// The job succeeds if some rank has acknowledged each failure, by [Comm.AckFailed] or Shrink. Otherwise
// its error is the first unacknowledged failure, and [Main] exits with 1. A failure that is itself
// ErrProcFailed or ErrRevoked is reported only if there is no other. A survivor that returns an error is one more failure.
// Each rank's failure is logged when it happens, and mpirun-go prints each process's. If the last
// process dies too, the exit status is that process's.
//
// The death of a process counts as the failure of all its ranks, even those that had returned nil. If
// that comes after the survivors' last AckFailed or Shrink, the job fails.
//
// # Guarantees
//
//   - No call waits for ever for a failed rank, and no call that returns nil has wrong data. After an
//     error, the contents of the receive buffer are undefined.
//   - A call returns ErrProcFailed only once [Comm.Failed] knows of a failure.
//   - A message whose send had completed can still be received, and a collective that the failed rank
//     had finished still succeeds on the others. Neither holds if its process was killed.
//   - Any other collective on a communicator with a failed member gives either the right result or
//     ErrProcFailed, even if nobody revokes the communicator.
//   - A failure does not revoke, so the survivors can still exchange point-to-point messages.
//   - A receive or probe from AnySource that finds no message returns ErrProcFailed until the rank has
//     acknowledged the failures on that communicator. One that was already posted fails too, and must
//     be posted again. It fails even afterwards if it matches a [Bsend] whose process was killed, and in
//     the following case.
//   - A failed rank's unfinished sends are cancelled. If it had completed a later send with the same
//     tag, each cancelled one fails one receive or probe with ErrProcFailed. So the later message is
//     never taken for an earlier one.
//   - All survivors get the same result from Agree or Shrink, however many ranks and processes die
//     during it. Afterwards each knows of the failures that the result takes into account.
//
// # Limits
//
//   - If a rank waits for a live rank that has moved on to Agree, only Revoke releases it, and only on
//     the communicator that is revoked.
//   - A receive with AnyTag passes over a failed rank's unfinished send, unless a message of the same
//     tag follows that. Any receive passes over those of a rank that a simulated fault has killed.
//   - Shrink may include a rank that fails during it, and Agree may count that rank's vote. The next
//     collective then fails.
//   - Dup, Split and the like can succeed on only some ranks, if a process is killed or the parent is
//     revoked meanwhile. Call Agree on the parent before using the result.
//   - A failed rank's finished collectives are remembered on only the last 32 communicators that it
//     freed. On older ones they may fail.
//
// # Costs
//
// A rank is notified of a failure if it depends on the failed rank, or if it has received a message
// since the previous failure. It is notified of every failure if it waits for more than 32 ranks, or
// has more than 32 receives or messages pending. A notification takes one step for each of the rank's
// communicators.
//
// # Tests
//
// These commands fail ranks and kill processes at seeded random moments. A seed fixes the plan of a
// run, and in a simulated job its timing too. Simulated runs also kill ranks within window and file
// calls, and each is made twice and must repeat itself.
//
//	go test ./mpi -run TestFaultRuns -fault-seed 5000 -fault-runs 1000
//	go test ./mpi -run TestFaultRunsInSimulation -fault-seed 1001 -fault-runs 10000
//	go run ./benchmarks/soak -simulated -faults -for 5m
//	go test ./internal/agree -seed 1 -runs 100000
func WithRecovery() Option { return func(o *options) { o.Recovery = true } }

// WithTransport adds a transport to the built-in ones. Every process of the job
// must add it. The parameter "transports" selects it by its name.
func WithTransport(t transports.Transport) Option {
	return func(o *options) {
		if t == nil {
			o.reject("the transport of WithTransport is nil")
		}
		o.Transports = append(o.Transports, t)
	}
}
