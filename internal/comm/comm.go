package comm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/contexts"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/sbgp"
)

// Ranks that stand for none. Package mpi publishes them, and says why they have these values.
const (
	ProcNull  = -1_333_333_333
	Undefined = -1_444_444_444
)

// A Comm is one rank's end of a communicator. Any goroutine may call its methods.
type Comm struct {
	*actors.Group
	Rank, Size int

	owner    *rank
	layout   *Layout
	topology collectives.Topology

	started    atomic.Uint32 // collectives
	agreements atomic.Uint32
	freed      atomic.Bool

	// The owner's token guards these.
	unfinished int          // collectives between openCollective and closeCollective, which put off the effect of Free
	open       map[int]bool // their tags, in a job that outlives its ranks
}

func (r *rank) newComm(g *actors.Group, l *Layout, number int) *Comm {
	c := &Comm{Group: g, Rank: number, Size: g.Members.Size(), owner: r, layout: l}
	c.topology = collectives.NewTopology(c.Rank, c.Size, l.local, l.hierarchy, &r.process.Settings)
	if r.hasRecovery() {
		r.register(c)
	}
	return c
}

// Healthy reports, for the price of a few loads, that Err without a context would return nil
// and that no rank has failed. If it reports false, that may still be so.
func (c *Comm) Healthy() bool { return c.owner.Healthy() && !c.freed.Load() && !c.IsRevoked() }

// Err says why no call under ctx can start, or returns nil.
func (c *Comm) Err(ctx context.Context) error {
	if c.freed.Load() {
		return pml.ErrFreed
	}
	if err := c.owner.Err(ctx); err != nil {
		return err
	}
	if err := c.CheckCaller(); err != nil {
		return err
	}
	return c.Revocation()
}

// NewWaitGroup returns one for the goroutines of the rank.
func (c *Comm) NewWaitGroup() *WaitGroup { return c.owner.NewWaitGroup() }

// A WaitGroup is one that a simulation can schedule.
type WaitGroup = actors.WaitGroup

// Free gives up this end of the communicator, once its non-blocking collectives have ended.
func (c *Comm) Free() error {
	c.owner.Lock()
	defer c.owner.Unlock()
	if c.owner.Killed() {
		return actors.ErrEnded
	}
	if c.freed.Swap(true) {
		return pml.ErrFreed
	}
	c.freeIfUnused()
	return nil
}

// openCollective is nextTag for a collective that may be unfinished when the rank frees c or fails. That is
// any non-blocking one, and under recovery a blocking one too. The caller holds the token.
func (c *Comm) openCollective() (tag int) {
	tag = c.nextTag()
	c.unfinished++
	if c.owner.hasRecovery() {
		if c.open == nil {
			c.open = make(map[int]bool)
		}
		c.open[tag] = true
	}
	return tag
}

// closeCollective follows its end. The caller holds the token.
func (c *Comm) closeCollective(tag int) {
	delete(c.open, tag)
	c.unfinished--
	c.freeIfUnused()
}

// freeIfUnused is called with the token.
func (c *Comm) freeIfUnused() {
	if c.unfinished == 0 && c.freed.Load() {
		c.owner.FreeComm(c.Group)
		c.owner.comms.markFreed(c)
	}
}

// Abort ends the job with an exit code.
func (c *Comm) Abort(code int) { c.owner.Fail(&fault.Abort{Code: code}) }

// Report says what every rank of the job is doing. The context must end with the job.
func (c *Comm) Report(ctx context.Context) (string, error) {
	if err := c.owner.Err(ctx); err != nil {
		return "", err
	}
	c.owner.yieldToSimulation()
	text, err := c.owner.process.Describe(ctx)
	if err != nil {
		err = c.owner.Err(ctx)
	}
	return text, err
}

// WorldRank returns the rank's number in the job.
func (c *Comm) WorldRank() int { return c.owner.World() }

// Context returns the context that ends with the job.
func (c *Comm) Context() context.Context { return c.owner.Context() }

// UntilRevoked returns a context that ends only with c's revocation, which is its cause, or with cancel.
func (c *Comm) UntilRevoked() (ctx context.Context, cancel context.CancelFunc) {
	ctx, end := context.WithCancelCause(context.Background())
	if err := c.CheckCaller(); err != nil {
		end(err)
		return ctx, func() {}
	}
	stop := c.owner.WatchRevocation(c.Group, end)
	return ctx, func() {
		end(nil)
		stop()
	}
}

// until returns a context that ends with ctx, or with the job.
func (c *Comm) until(ctx context.Context) context.Context {
	if ctx == nil {
		return c.Context()
	}
	return contexts.Join(ctx, c.Context())
}

// Stdout returns the rank's output.
func (c *Comm) Stdout() io.Writer { return c.owner.stdout }

// Hostname returns the name of the rank's host.
func (c *Comm) Hostname() string {
	p := c.owner.process
	if s := p.Job.Simulation; s != nil {
		return fmt.Sprint("host", s.Platform.Host(c.WorldRank()))
	}
	return cmp.Or(p.Hostname, p.Directory.Cards[p.Index].Host)
}

// Params returns a copy of the parameters that have been set for the rank's process, and the platform of a simulation.
func (c *Comm) Params() map[string]string {
	p := c.owner.process
	params := maps.Clone(p.GivenParams)
	if s := p.Job.Simulation; s != nil {
		params["simulate"] = s.Platform.String()
	}
	return params
}

// Route returns what add_procs chose for a rank of the communicator.
func (c *Comm) Route(peer int) *pml.Route {
	p := c.owner.process
	if s := p.Job.Simulation; s != nil {
		return s.Route(c.WorldRank(), c.Members.World(peer))
	}
	return p.Routes.To(c.Place(peer).Process)
}

// Place says where a rank of the communicator runs.
func (c *Comm) Place(peer int) sbgp.Place { return c.layout.place(peer) }

// Subgroups returns those of the communicator. The caller must not change them.
func (c *Comm) Subgroups() *sbgp.Hierarchy { return c.layout.subgroups() }
