// Package runtime takes one process through a job's life: bootstrap, wire-up,
// the ranks' bodies, and shutdown. It also makes communicators.
//
// The package is part of the engine and carries no promise of compatibility.
package runtime

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/runtime/params"
	"github.com/mpigo/mpigo/transports"
)

// Config says how a process takes part in its job.
type Config struct {
	Bootstrap Bootstrap
	Params    *params.Values
	Stdout    io.Writer
	// OnFailure, if not nil, is told the first cause at once, when bodies may
	// still be running. It must not block.
	OnFailure func(cause error)
}

// A process is what the ranks of one process share.
type process struct {
	Config
	identity  Identity
	job       *actors.Job
	directory *directory
	routes    *pml.Routes
	engine    *collectives.Engine
	stdout    sharedWriter
}

// Run runs body on each rank of this process, and returns the job's first
// cause of failure once all have returned.
func Run(ctx context.Context, config Config, body func(world *Comm) error) error {
	if err := cmp.Or(ctx.Err(), CheckSelection(config.Params.Transports)); err != nil {
		return err
	}
	p := &process{Config: config, identity: config.Bootstrap.Identity(), stdout: sharedWriter{w: config.Stdout}}
	p.job = actors.NewJob(ctx, actors.Config{
		Size:            p.identity.Size,
		Ranks:           p.identity.Ranks,
		Spin:            cores() > 1 && len(p.identity.Ranks) <= cores(),
		EagerLimit:      config.Params.EagerLimit,
		UnexpectedLimit: config.Params.UnexpectedLimit,
		OnFailure:       config.OnFailure,
	})
	opened := OpenTransports(config.Params.Transports, transports.Config{Process: p.identity.Process, Sink: p.job})
	p.routes = opened.routes(p.identity.Ranks[0])

	if err := p.wireUp(opened); err != nil {
		p.job.Fail(err)
	} else {
		world := p.newGroup(pml.World, p.identity.Size, nil)
		p.job.Run(&actors.Directory{Owners: p.directory.owners, Routes: p.routes}, func(actor *actors.Rank) error {
			return p.runRank(actor, world, body)
		})
	}

	p.job.Stop()
	if p.directory != nil {
		p.routes.DelProcs(p.directory.peers())
	}
	return cmp.Or(p.job.Cause(), opened.Close())
}

// cores returns how many goroutines can run at once. GOMAXPROCS follows the
// cgroup's quota, and NumCPU the affinity mask.
func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// wireUp exchanges cards with the other processes and adds them as peers.
func (p *process) wireUp(opened Transports) error {
	own := &card{
		Job: p.identity.Job, Host: p.identity.Host, Process: p.identity.Process,
		Arch: architecture(), Params: p.Params.Hash(), Cores: cores(),
		Ranks: spans(p.job.Cards()), Transports: opened.cards(),
	}
	data, err := own.marshal()
	if err = cmp.Or(opened.satisfy(p.Params.Transports), err); err != nil {
		return err
	}
	published, err := p.Bootstrap.Exchange(p.job.Context(), data)
	if err != nil {
		return err
	}
	if p.directory, err = newDirectory(own, p.identity.Size, published); err != nil {
		return err
	}
	p.engine = collectives.NewEngine(collectives.Settings{
		Forced: p.Params.Forced, Crowded: p.directory.crowded(), Cores: cores(), Check: p.Params.Check,
	})
	return p.routes.AddProcs(p.job.Context(), p.directory.peers())
}

func (p *process) runRank(actor *actors.Rank, world *group, body func(*Comm) error) (err error) {
	stdout := &lineWriter{to: &p.stdout}
	defer func() { err = cmp.Or(err, stdout.flush()) }()
	return body(newComm(world, actor, actor.World(), stdout))
}
