package actors

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A WireUp is what the rank actors need to connect their process to the others. The leader, which
// is the process's lowest rank, has each step that may block done once, on a goroutine.
type WireUp struct {
	Card      *modex.Card // the part of a rank's card that all in the process share
	Bootstrap bootstrap.Bootstrap
	Routes    *pml.Routes // for add_procs to fill in
	// Probe, unless nil, takes the modules that pass nothing out of Routes.
	Probe func(context.Context, *modex.Directory) error
	// SelectSubgroups runs sbgp for the world. The leader can reach those of other processes.
	SelectSubgroups func(leader *Rank, d *modex.Directory, world *Group) error
	// Body is the rest of a rank's life.
	Body func(*Rank) error
	// Trace is told of each step that has ended. It must not block.
	Trace func(step string)
}

// wireUp is a process's wire-up in progress.
type wireUp struct {
	steps   WireUp
	leader  *Rank
	ranks   []int  // whose cards have come; they belong to the leader's Receive
	unwatch func() // ends the watching of the transports that no rank polls
}

// The messages of the wire-up, in the order in which they are sent.
//
//	job    -> each rank  publish
//	rank   -> leader     card       the last one starts the modex
//	       -> leader     directory  starts add_procs
//	leader -> each rank  routes     the leader's own starts sbgp
//	       -> leader     subgroups
//	leader -> each rank  start      runs the body
type (
	publish struct{ *wireUp }
	card    struct {
		*wireUp
		rank    int
		process *modex.Card
	}
	directory struct {
		*wireUp
		*modex.Directory
	}
	routes struct {
		directory
		world *Group
	}
	subgroups struct{ *wireUp }
	start     struct{ *wireUp }
)

func (r *Rank) wireUp(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case publish:
		ctx.Send(m.leader.pid, card{m.wireUp, r.World(), m.steps.Card})
	case card:
		m.ranks = append(m.ranks, m.rank)
		if len(m.ranks) == len(r.job.ranks) {
			m.steps.Trace("cards")
			m.step("modex", m.exchange)
		}
	case directory:
		m.step("add_procs", m.addProcs)
	case routes:
		r.attach(m.world)
		if r == m.leader {
			sendEach(ctx, r.job.ranks[1:], m)
			m.steps.Trace("routes")
			m.step("sbgp", func() (any, error) { return subgroups{m.wireUp}, m.steps.SelectSubgroups(r, m.Directory, m.world) })
		}
	case subgroups:
		sendEach(ctx, r.job.ranks, start(m))
	case start:
		if r == m.leader {
			m.steps.Trace("start")
		}
		r.Go((&body{r, m.steps.Body}).run)
	}
}

func sendEach(ctx actor.Context, to []*Rank, message any) {
	for _, r := range to {
		ctx.Send(r.pid, message)
	}
}

// step does work that may block, and sends its result to the leader. An error fails the job.
func (w *wireUp) step(name string, work func() (result any, err error)) {
	job := w.leader.job
	job.scheduler.Go(func() {
		result, err := work()
		w.steps.Trace(name)
		if err == nil {
			system().Root.Send(w.leader.pid, result)
			return
		}
		job.Fail(fault.Advise(err))
		job.life.bodies.Add(-len(job.ranks))
	})
}

func (last card) exchange() (any, error) {
	d, err := modex.Exchange(last.leader.job.Context(), last.steps.Bootstrap, last.process, last.ranks)
	last.ranks = nil
	return directory{last.wireUp, d}, err
}

func (d directory) addProcs() (any, error) {
	job := d.leader.job
	if probe := d.steps.Probe; probe != nil {
		if err := probe(job.Context(), d.Directory); err != nil {
			return nil, err
		}
	}
	if err := d.steps.Routes.AddProcs(job.Context(), d.leader.World(), d.Peers); err != nil {
		return nil, err
	}
	job.Router.connect(d.Directory, d.steps.Routes)
	if s := job.Simulation; s != nil {
		if err := s.addProcs(); err != nil {
			return nil, err
		}
	}
	d.unwatch = job.scheduler.WatchUnpolled()
	return routes{d, job.NewGroup(pml.World, ranks.First(len(d.Owners)))}, nil
}
