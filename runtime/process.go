// Package runtime takes one process through a job's life: bootstrap, wire-up,
// the ranks' bodies, and shutdown. It also makes communicators.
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
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/internal/trace"
	"github.com/mpigo/mpigo/runtime/internal/agree"
	"github.com/mpigo/mpigo/runtime/internal/hang"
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

// A process is what the ranks of one process share.
type process struct {
	Config
	bootstrap bootstrap.Bootstrap
	identity  bootstrap.Identity
	job       *actors.Job
	directory *directory
	routes    *pml.Routes
	engine    *collectives.Engine
	world     *group
	stdout    *sharedWriter
	ports     []fabric.Port // its own

	watcher           *hang.Watcher
	agreements        *agree.Machine // the job actor's
	receipts          *receipts
	recorder          *trace.Recorder // or nil
	courier           *trace.Collector
	traffic           []atomic.Int64
	outlivesProcesses bool
	virtual           bool // it is one of several in this real process
	// bereft ends when the job fails or a process dies: then peers may never answer.
	bereft  context.Context
	bereave context.CancelFunc

	portHolders []int // the ranks that exchange port cards; nil if none do
}

// Run runs body on each rank of the given processes of one job, all inside this
// real process. It returns the job's first cause of failure once all have returned.
func Run(ctx context.Context, processes []bootstrap.Bootstrap, config Config, body func(world *Comm) error) error {
	stdout := &sharedWriter{w: cmp.Or(config.Stdout, io.Writer(os.Stdout))}
	errs := make([]error, len(processes))
	run := func(i int) {
		p := &process{Config: config, bootstrap: processes[i], identity: processes[i].Identity(), stdout: stdout, virtual: len(processes) > 1}
		errs[i] = p.run(ctx, body)
	}
	var others sync.WaitGroup
	for i := 1; i < len(processes); i++ {
		others.Go(func() { run(i) })
	}
	run(0)
	others.Wait()
	return cmp.Or(errs...)
}

func (p *process) run(ctx context.Context, body func(*Comm) error) error {
	id := &p.identity
	if p.Params.Stats {
		p.traffic = make([]atomic.Int64, id.Processes)
	}
	p.job = actors.NewJob(ctx, actors.Config{
		Process: id.Process, Processes: id.Processes, Size: id.Size, Ranks: id.Ranks,
		Threads: bootstrap.Threads(), Spin: p.spins() || p.shares(), Shared: p.shares(),
		EagerLimit: p.Params.EagerLimit, LinkEagerLimit: p.Params.LinkEagerLimit, UnexpectedLimit: p.Params.UnexpectedLimit,
		OnFailure: p.failed, Traffic: p.traffic,
		Recovery: p.Recovery, OnRankFailure: p.outlived, OnLoss: p.lost, OnDeath: p.died,
		OnEnd: func(rank int) { p.agreements.End(rank) },
	})
	p.bereft, p.bereave = context.WithCancel(p.job.Context())
	defer p.bereave()
	p.bootstrap.Notify(p.job.Abort)
	opened, err := OpenTransports(p.Params, p.Transports, transports.Config{
		Process: id.Process, Processes: id.Processes, Host: id.Host, OneMachine: id.OneMachine,
		Secret: id.Secret, Timeout: p.Params.PeerTimeout, Sink: p.job, Logger: p.Logger,
	})
	p.routes, p.ports = opened.routes(id.Ranks[0]), opened.ports()

	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = p.wireUp(opened)
	}
	if err == nil {
		err = p.connect()
	}
	var watching sync.WaitGroup
	finished := make(chan struct{})
	if err != nil {
		p.job.Fail(fault.Advise(err))
	} else {
		watching.Go(func() { p.watcher.Run(finished) })
		p.reportOnSignal(&watching, finished)
		p.runRanks(body)
	}
	p.job.Settle(p.bootstrap.Fail)
	cause := p.bootstrap.Finish()
	close(finished)
	watching.Wait()

	if p.directory != nil {
		p.routes.DelProcs(p.directory.peers())
	}
	if err = opened.Close(); err != nil {
		err = fmt.Errorf("%w: %w", ErrShutdown, err)
	}
	p.job.Stop()
	return cmp.Or(cause, err)
}

// shares reports whether each rank has a thread to itself, but no core.
func (p *process) shares() bool {
	return actors.CanShare && !p.virtual && !p.identity.Roomy && p.identity.Processes > 1 && len(p.identity.Ranks) <= bootstrap.Cores()
}

// spins reports whether each rank of the process has a core to itself.
func (p *process) spins() bool { return p.identity.Roomy && len(p.identity.Ranks) <= bootstrap.Cores() }

func (p *process) failed(cause error) {
	p.bootstrap.Fail(cause)
	if p.OnFailure != nil {
		p.OnFailure(cause)
	}
}

// wireUp exchanges cards with the other processes and adds them as peers.
func (p *process) wireUp(opened Transports) error {
	own := &card{
		Job: p.identity.Job, Version: libraryVersion(), Host: p.identity.Host, Process: p.identity.Process,
		Arch: architecture(), Params: p.Params.Hash(), Crowded: !p.spins(),
		Ranks: bootstrap.SetOf(p.job.Cards()...), Transports: opened.cards(), Lacks: opened.lacks(),
		HasPorts: len(p.ports) > 0, Recovery: p.Recovery,
	}
	data, err := own.marshal()
	if err = cmp.Or(opened.satisfy(p.Params.Transports), p.tryTrace(), err); err != nil {
		return err
	}
	published, err := p.bootstrap.Exchange(p.job.Context(), data)
	if err != nil {
		return err
	}
	if p.directory, err = newDirectory(own, p.identity.Size, published); err != nil {
		return err
	}
	p.portHolders = p.findPortHolders()
	p.engine = collectives.NewEngine(collectives.Settings{
		Forced: p.Params.Forced, Crowded: p.directory.crowded(), Cores: bootstrap.Cores(), Check: p.Params.Check, Recovery: p.Recovery,
	})
	return p.routes.AddProcs(p.job.Context(), p.directory.peers())
}

func (p *process) runRanks(body func(*Comm) error) {
	var tracing sync.WaitGroup
	ran := make(chan struct{})
	if p.recorder != nil {
		tracing.Go(func() { p.trace(ran) })
	}
	p.job.Run(func(actor *actors.Rank) error { return p.runRank(actor, p.world, body) })
	p.conclude()
	close(ran)
	tracing.Wait()
}

func (p *process) runRank(actor *actors.Rank, world *group, body func(*Comm) error) (err error) {
	stdout := &lineWriter{to: p.stdout}
	if tagged := p.bootstrap.Stdout(actor.World()); tagged != nil && p.Stdout == nil {
		stdout.to = &sharedWriter{w: tagged}
	}
	defer func() { err = cmp.Or(err, stdout.flush()) }()
	comm := newComm(world, actor, actor.World(), stdout)
	if err := comm.settleWorld(); err != nil {
		return err
	}
	return body(comm)
}

// settleWorld gives the world its hierarchy. It is a collective.
func (c *Comm) settleWorld() error {
	p := c.group.process
	if p.portHolders != nil {
		if err := c.exchangePorts(); err != nil {
			return err
		}
	}
	if c.Hierarchy = c.group.divide().hierarchy; p.identity.DisplayMap {
		return c.displayMap(&lineWriter{to: p.stdout})
	}
	return nil
}
