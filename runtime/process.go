// Package runtime takes one process through a job's life: bootstrap, wire-up,
// the ranks' bodies, and shutdown.
//
// The package is part of the engine and carries no promise of compatibility.
package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/transports"
)

// Config says how processes take part in their job.
type Config struct {
	Params     *params.Values
	Transports []transports.Transport // the user's own
	Stdout     io.Writer              // nil leaves it to the bootstrap
	Logger     *slog.Logger           // takes hang reports and warnings
	// OnFailure, if not nil, is told a process's first cause at once, when bodies
	// may still be running. It must not block.
	OnFailure func(cause error)
	// Recovery lets the job outlive its ranks.
	Recovery bool
	// Exclusive says that the real process does nothing but this job.
	Exclusive bool
}

// ErrShutdown marks an error from after the job's end, which no bootstrap has heard of.
var ErrShutdown = errors.New("closing the transports")

// A process is one of a job.
type process struct {
	*Config
	comm.Process
	bootstrap bootstrap.Bootstrap
	identity  bootstrap.Identity
	stdout    *sharedWriter
	virtual   bool // it is one of several in this real process

	receipts *receipts
	tracer   *tracer // nil without the parameters trace and stats

	services sync.WaitGroup // run until finished is closed
	finished chan struct{}
}

// Run runs body on each rank of the given processes of one job, all inside this
// real process. It returns the job's first cause of failure once all have returned.
func Run(ctx context.Context, processes []bootstrap.Bootstrap, config Config, body func(world *comm.Comm) error) error {
	var misuses *check.MisuseLog
	if config.Params.Check {
		ctx, misuses = check.OpenMisuseLog(ctx, config.Logger)
		defer misuses.Close()
	}
	stdout := &sharedWriter{w: cmp.Or(config.Stdout, io.Writer(os.Stdout))}
	run := func(b bootstrap.Bootstrap) error {
		p := &process{Config: &config, bootstrap: b, identity: b.Identity(), stdout: stdout, virtual: len(processes) > 1}
		p.Index, p.Misuses, p.Sbgp, p.finished = p.identity.Process, misuses, config.Params.Sbgp, make(chan struct{})
		return p.run(ctx, body)
	}
	var others errgroup.Group
	for _, b := range processes[1:] {
		others.Go(func() error { return run(b) })
	}
	err := run(processes[0])
	return cmp.Or(err, others.Wait())
}

func (p *process) run(ctx context.Context, body func(*comm.Comm) error) error {
	id := &p.identity
	config := actors.Config{
		Process: id.Process, Processes: id.Processes, Size: id.Size, Ranks: id.Ranks,
		Placement: p.placement(), Threads: bootstrap.Threads(),
		EagerLimit: p.Params.EagerLimit, LinkEagerLimit: p.Params.LinkEagerLimit, UnexpectedLimit: p.Params.UnexpectedLimit,
		Recovery: p.Recovery, Hooks: p,
	}
	if p.Params.Trace != "" || p.Params.Stats {
		p.tracer = newTracer(p)
		config.Traffic = p.tracer.traffic
	}
	p.Job = actors.NewJob(ctx, config)
	p.bootstrap.Notify(p.Job.Abort)
	opened, err := OpenTransports(p.Params, p.Transports, transports.Config{
		Process: id.Process, Processes: id.Processes, Host: id.Host, OneMachine: id.OneMachine,
		Secret: id.Secret, Timeout: p.Params.PeerTimeout, Sink: p.Job.Router, Logger: p.Logger,
	})
	p.Routes = opened.routes(id.Ranks[0])

	err = cmp.Or(ctx.Err(), err, opened.satisfy(p.Params.Transports))
	if err == nil {
		err = p.tracer.tryFile()
	}
	if err == nil {
		p.runRanks(newWireUp(p, opened, body))
	} else {
		p.Job.Fail(fault.Advise(err))
	}
	p.Job.Settle(p.bootstrap.Fail)
	cause := p.bootstrap.Finish()
	close(p.finished)
	p.services.Wait()

	if p.Directory != nil {
		p.Routes.DelProcs(p.Directory.Peers())
	}
	if err = opened.Close(); err != nil {
		err = fmt.Errorf("%w: %w", ErrShutdown, err)
	}
	p.Job.Stop()
	return cmp.Or(cause, err)
}

func (p *process) runRanks(w *wireUp) {
	p.Job.Run(w)
	if w.layout != nil { // the bodies have run
		p.conclude()
	}
	p.tracer.finish()
}

func (p *process) placement() actors.Placement {
	switch id := &p.identity; {
	case len(id.Ranks) > bootstrap.Cores():
		return actors.Oversubscribed
	case id.EnoughCores:
		return actors.OwnCores
	case actors.CanShareCores && !p.virtual && id.Processes > 1:
		return actors.SharedCores
	}
	return actors.Oversubscribed
}

// JobFailed implements actors.Hooks.
func (p *process) JobFailed(cause error) {
	p.bootstrap.Fail(cause)
	if p.OnFailure != nil {
		p.OnFailure(cause)
	}
}

// RankFailed implements actors.Hooks.
func (p *process) RankFailed(failure error) {
	p.Logger.Warn("the job goes on without " + failure.Error())
}

// RankEnded implements actors.Hooks.
func (p *process) RankEnded(rank int) { p.Agreements.End(rank) }

// ProcessDied implements actors.Hooks.
func (p *process) ProcessDied() {
	p.tracer.losePatience()
	p.Agreements.MarkFailed()
}
