package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/modex"
)

// A WireUp does the work of the steps that the rank actors drive. The leader, which is the
// process's lowest rank, has each step that may block done once, on a goroutine.
type WireUp interface {
	// Card returns what a rank publishes. It does not block.
	Card(rank int) modex.RankCard
	// Exchange publishes the cards of this process, and returns the directory of the job.
	Exchange(cards []modex.RankCard) (*modex.Directory, error)
	// AddProcs returns the routes to all processes, and the world.
	AddProcs(*modex.Directory) (*pml.Routes, *Group, error)
	// SelectSubgroups runs sbgp for the world. The leader can reach those of other processes.
	SelectSubgroups(leader *Rank) error
	// Body is the rest of a rank's life.
	Body(*Rank) error
}

// wireUp is a process's wire-up in progress. Its cards belong to the leader's Receive.
type wireUp struct {
	steps   WireUp
	leader  *Rank
	cards   []modex.RankCard
	unwatch func() // ends the watching of the transports that no rank polls
}

// The messages of the wire-up, in the order in which they are sent.
//
//	job    -> each rank  publish
//	rank   -> leader     card       the last one starts Exchange
//	       -> leader     directory  starts AddProcs
//	leader -> each rank  routes     the leader's own starts SelectSubgroups
//	       -> leader     subgroups
//	leader -> each rank  start      runs Body
type (
	publish struct{ *wireUp }
	card    struct {
		*wireUp
		modex.RankCard
	}
	directory struct {
		*wireUp
		*modex.Directory
	}
	routes struct {
		*wireUp
		world *Group
	}
	subgroups struct{ *wireUp }
	start     struct{ body func(*Rank) error }
)

func (r *Rank) wireUp(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case publish:
		ctx.Send(m.leader.pid, card{m.wireUp, m.steps.Card(r.World())})
	case card:
		m.cards = append(m.cards, m.RankCard)
		if len(m.cards) == len(r.job.ranks) {
			m.step(m.exchange)
		}
	case directory:
		m.step(func() (any, error) { return m.addProcs(m.Directory) })
	case routes:
		r.attach(m.world)
		if r == m.leader {
			m.forward(ctx, m, r.job.ranks[1:])
			m.step(m.selectSubgroups)
		}
	case subgroups:
		m.forward(ctx, start{m.steps.Body}, r.job.ranks)
	case start:
		r.Go((&body{r, m.body}).run)
	}
}

// step does work that may block, and sends its result to the leader. An error fails the job.
func (w *wireUp) step(work func() (result any, err error)) {
	job := w.leader.job
	job.scheduler.Go(func() {
		result, err := work()
		if err == nil {
			system().Root.Send(w.leader.pid, result)
			return
		}
		job.Fail(fault.Advise(err))
		job.life.bodies.Add(-len(job.ranks))
	})
}

func (*wireUp) forward(ctx actor.Context, message any, to []*Rank) {
	for _, r := range to {
		ctx.Send(r.pid, message)
	}
}

func (w *wireUp) exchange() (any, error) {
	cards := w.cards
	w.cards = nil
	d, err := w.steps.Exchange(cards)
	return directory{w, d}, err
}

func (w *wireUp) addProcs(d *modex.Directory) (any, error) {
	table, world, err := w.steps.AddProcs(d)
	if err != nil {
		return nil, err
	}
	job := w.leader.job
	job.Router.connect(d, table)
	w.unwatch = job.scheduler.WatchUnpolled()
	return routes{w, world}, nil
}

func (w *wireUp) selectSubgroups() (any, error) {
	return subgroups{w}, w.steps.SelectSubgroups(w.leader)
}
