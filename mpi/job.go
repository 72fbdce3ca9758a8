package mpi

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/logs"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime"
)

// Run runs a whole job inside the caller's process: body, once for each of
// ranks ranks, each on a goroutine of its own. It ignores the environment,
// installs no signal handler, prints nothing and leaves nothing behind. Jobs
// may run side by side, and inside a testing/synctest bubble.
//
// A body that returns an error, panics or calls runtime.Goexit ends the job:
// the other ranks' contexts are cancelled and their calls return [ErrAborted].
// Run waits for all bodies and returns the first cause, as a [*RankError], or
// as ctx.Err() if ctx ended first. If the job had hung by then, the error wraps
// ctx.Err() and says where each rank was blocked. Requests that are outstanding
// when a body returns are cancelled.
//
// The job can also end with [ErrDeadlock], with [ErrMismatch] if a collective's message was never
// received (under the parameter check, any message), or with [ErrArg] if an option or a parameter is
// wrong. A job that had been idle for a few seconds when ctx ended counts as hung. Run logs nothing
// without [WithLogger], so a hang shows only when ctx ends.
//
// All jobs of a process share one actor system, whose registry grows to 12 MiB over some thousands of
// jobs and stays at that size.
func Run(ctx context.Context, ranks int, body func(world *Comm) error, opts ...Option) error {
	o := gather(nil, opts)
	if o.Rendezvous != nil {
		o.reject("WithRendezvous is for Main and Join; Run runs a whole job in this process")
	}
	processes, err := bootstrap.Local(ranks, o.hosts, o.processesPerHost)
	err = cmp.Or(o.check(ctx, body), err)
	if err != nil {
		return err
	}
	return public(runtime.Run(ctx, processes, o.Config, engineBody(body)))
}

// simulate is Run for a simulated job.
func simulate(ctx context.Context, s runtime.Simulation, body func(world *Comm) error, opts []Option) (runtime.Outcome, error) {
	o := gather(nil, opts)
	if o.layout {
		o.reject("WithLayout is for Run; in a simulation the platform places the ranks")
	}
	if o.Rendezvous != nil {
		o.reject("WithRendezvous is for Main and Join; a simulation runs a whole job in this process")
	}
	if err := o.check(ctx, body); err != nil {
		return runtime.Outcome{}, err
	}
	outcome, err := runtime.Simulate(ctx, s, o.Config, engineBody(body))
	return outcome, public(err)
}

// Join runs this process's ranks of the job that launched it, and returns as
// [Run] does. A task of srun or of another MPI's launcher has
// MPIGO_RANKS_PER_PROCESS ranks, or one. With no launcher it joins the job that
// [WithRendezvous] or its variables describe, or else runs MPIGO_NP ranks,
// or one. It takes parameters from the environment, as MPIGO_<NAME>.
//
// If the job ends because another process has died or can no longer be reached, the error is
// [ErrProcFailed]. After a rendezvous, the processes may then call Join again.
//
// A process that a launcher has started can join its job only once.
func Join(ctx context.Context, body func(world *Comm) error, opts ...Option) error {
	runtime.RestoreEnvironment()
	o := gather(params.FromEnvironment(os.Environ()), opts)
	if o.layout {
		o.reject("WithLayout is for Run; with Main and Join the launcher places the ranks")
	}
	invalid := o.check(ctx, body)
	if ctx == nil {
		return invalid
	}
	return public(fault.ClassifyLoss(runtime.Join(ctx, o.Config, invalid, engineBody(body))))
}

// Main is [Join] for a main function. It returns if the job succeeds. Otherwise
// it prints the first cause and exits: with the code of [Comm.Abort], with 2 for
// a bad parameter, or with 1. A rank that has not returned one second after the
// failure is not waited for.
//
// Hang reports and warnings go to standard error, unless [WithLogger] says
// otherwise. SIGUSR1 adds a report of what every rank is doing.
func Main(body func(world *Comm) error, opts ...Option) {
	exclusive := func(o *options) { o.Exclusive, o.Logger = true, logs.Stderr }
	_ = Join(context.Background(), body, slices.Concat([]Option{exclusive}, opts)...) // it exits rather than fail
}

// check resolves the parameters, or says why no job can run.
func (o *options) check(ctx context.Context, body func(*Comm) error) (err error) {
	if ctx == nil {
		o.reject("the job's context is nil")
	}
	if body == nil {
		o.reject("the job's body is nil")
	}
	o.Params, err = params.Resolve(o.settings)
	return cmp.Or(o.err, err)
}

// engineBody returns body as the engine calls it.
func engineBody(body func(*Comm) error) func(*comm.Comm) error {
	return func(world *comm.Comm) error { return body(&Comm{comm: world}) }
}

// public turns the engine's cause of failure into the one that users see.
//
//nolint:errorlint // the engine wraps neither, and what a body has wrapped stays as it is
func public(cause error) error {
	failure, ok := cause.(*fault.Rank)
	if !ok {
		return cause
	}
	if abort, ok := failure.Err.(*fault.Abort); ok {
		return &RankError{failure.Rank, &AbortError{abort.Code}}
	}
	return &RankError{failure.Rank, failure.Err}
}
