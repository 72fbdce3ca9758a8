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

	"golang.org/x/sync/errgroup"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime/components"
	"github.com/mpigo/mpigo/transports"
)

// Config says how processes take part in their job.
type Config struct {
	Params     *params.Values
	Transports []transports.Transport // the user's own
	Stdout     io.Writer              // nil leaves it to the bootstrap
	Logger     *slog.Logger           // takes hang reports and warnings
	Recovery   bool                   // the job outlives its ranks
	Rendezvous *Rendezvous            // where Join finds its job, or nil
	Exclusive  bool                   // the real process does nothing but this job, and exits if that fails

	// onFailure, if not nil, is told a process's first cause at once, when bodies
	// may still be running. It must not block.
	onFailure func(cause error)
	simulated *simulated // or nil
}

// errShutdown marks an error from after the job's end, which no bootstrap has heard of.
var errShutdown = errors.New("closing the transports")

// A process is one of a job.
type process struct {
	*Config
	*comm.Process
	bootstrap bootstrap.Bootstrap
	identity  bootstrap.Identity
	stdout    *sharedWriter
	servers   *actors.Servers
	body      func(world *comm.Comm) error

	// The wire-up fills these in.
	world    *actors.Group
	layout   *comm.Layout // of the world; nil until the ranks can start
	receipts *receipts

	traffic []atomic.Int64 // bytes sent, by process; nil without the parameter stats
	// healthy ends when the job fails or a process dies: then peers may never answer.
	healthy       context.Context
	endHealthy    context.CancelFunc
	finishTracing func() // says that the ranks have ended, and waits for the writing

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
	servers := actors.NewServers()
	run := func(b bootstrap.Bootstrap) error {
		p := &process{
			Process: comm.NewProcess(), Config: &config, bootstrap: b, identity: b.Identity(), stdout: stdout, servers: servers, body: body,
			finishTracing: func() {}, finished: make(chan struct{}),
		}
		p.Index, p.Misuses, p.Sbgp = p.identity.Process, misuses, config.Params.Sbgp
		p.Check, p.Hostname, p.GivenParams = config.Params.Check, p.identity.Hostname, config.Params.Given
		p.Settings = collectives.Settings{Forced: p.Params.Forced, Cores: bootstrap.Cores(), Check: p.Params.Check}
		return p.run(ctx, len(processes) > 1)
	}
	var others errgroup.Group
	for _, b := range processes[1:] {
		others.Go(func() error { return run(b) })
	}
	err := run(processes[0])
	return cmp.Or(err, others.Wait())
}

// run is the life of a process, which is virtual if it is one of several in this real process.
func (p *process) run(ctx context.Context, virtual bool) error {
	p.startRecording()
	id := &p.identity
	config := actors.Config{
		Identity: *id, Virtual: virtual, Recovery: p.Recovery, Traffic: p.traffic, Hooks: p.hooks(),
		EagerLimit: p.Params.EagerLimit, LinkEagerLimit: p.Params.LinkEagerLimit, UnexpectedLimit: p.Params.UnexpectedLimit,
		BsendLimit: p.Params.BsendLimit, Servers: p.servers,
	}
	if p.simulated != nil {
		p.simulated.configure(p, &config)
	}
	p.Job = actors.NewJob(ctx, config)
	p.healthy, p.endHealthy = context.WithCancel(p.Job.Context())
	p.bootstrap.Notify(p.Job.Abort)
	opened, err := components.Open(p.Params, p.Transports, transports.Config{
		Process: id.Process, Processes: id.Processes, Host: id.Host, OneMachine: id.OneMachine,
		Secret: id.Secret, Encryption: p.Params.Encryption, Timeout: p.Params.PeerTimeout, Sink: p.Job.Router, Logger: p.Logger,
	})
	defer context.AfterFunc(p.Job.Context(), opened.Hurry)()
	err = cmp.Or(ctx.Err(), err, opened.Satisfy(p.Params.Transports))
	if err == nil {
		err = p.tryTraceFile()
	}
	switch {
	case err != nil:
		p.Job.Fail(fault.Advise(err))
	case p.simulated != nil:
		p.simulated.run(p, opened)
	default:
		p.Job.Run(p.wireUp(opened, !config.OwnCores()))
	}
	if p.layout != nil { // the bodies have run
		p.CleanUp()
		p.conclude()
	}
	p.finishTracing()

	p.Job.Settle(p.bootstrap.Fail)
	cause := p.bootstrap.Finish()
	close(p.finished)
	p.services.Wait()

	p.Job.Router.OneSided.Close()
	p.Routes.DelProcs()
	if err = opened.Close(); err != nil {
		err = fmt.Errorf("%w: %w", errShutdown, err)
	}
	p.Job.Stop()
	return cmp.Or(cause, err)
}

func (p *process) hooks() actors.Hooks {
	return actors.Hooks{
		JobFailed: func(cause error) {
			p.bootstrap.Fail(cause)
			if p.onFailure != nil {
				p.onFailure(cause)
			}
		},
		RankFailed: func(failure error) { p.Logger.Warn("the job goes on without " + failure.Error()) },
		RankEnded:  func(rank int) { p.Agreements.End(rank) },
		ProcessDied: func() {
			p.endHealthy()
			p.Agreements.MarkFailed()
		},
	}
}
