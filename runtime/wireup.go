package runtime

import (
	"cmp"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A wireUp is the actors.WireUp of a process.
type wireUp struct {
	*process
	card  *modex.Card
	ports []fabric.Port // its own
	body  func(*comm.Comm) error

	world  *actors.Group
	layout *comm.Layout // of the world; nil until the ranks can start
}

func newWireUp(p *process, opened Transports, body func(*comm.Comm) error) *wireUp {
	w := &wireUp{process: p, card: modex.Own(), ports: opened.ports(), body: body}
	c := w.card
	c.Job, c.Host, c.Process = p.identity.Job, p.identity.Host, p.Index
	c.Params, c.Recovery, c.Oversubscribed = p.Params.Hash(), p.Recovery, p.placement() != actors.OwnCores
	c.Transports, c.Lacks, c.HasPorts = opened.cards(), opened.lacks(), len(w.ports) > 0
	p.tracer.step("open transports")
	return w
}

// Card implements actors.WireUp.
func (w *wireUp) Card(rank int) modex.RankCard { return modex.RankCard{Rank: rank, Process: w.card} }

// Exchange implements actors.WireUp.
func (w *wireUp) Exchange(cards []modex.RankCard) (*modex.Directory, error) {
	w.tracer.step("cards")
	defer w.tracer.step("modex")
	own := modex.Merge(cards)
	data, err := own.Marshal()
	if err != nil {
		return nil, err
	}
	published, err := w.bootstrap.Exchange(w.Job.Context(), data)
	if err != nil {
		return nil, err
	}
	return modex.NewDirectory(own, w.identity.Size, published)
}

// AddProcs implements actors.WireUp.
func (w *wireUp) AddProcs(d *modex.Directory) (*pml.Routes, *actors.Group, error) {
	defer w.tracer.step("add_procs")
	w.Directory, w.world = d, w.Job.NewGroup(pml.World, ranks.First(w.identity.Size))
	w.Settings = collectives.Settings{
		Forced: w.Params.Forced, Oversubscribed: d.Oversubscribed(), Cores: bootstrap.Cores(), Check: w.Params.Check,
	}
	return w.Routes, w.world, w.Routes.AddProcs(w.Job.Context(), d.Peers())
}

// SelectSubgroups implements actors.WireUp.
func (w *wireUp) SelectSubgroups(leader *actors.Rank) error {
	w.tracer.step("routes")
	defer w.tracer.step("sbgp")
	if err := w.startServices(); err != nil {
		return err
	}
	if err := w.exchangePorts(leader); err != nil {
		return err
	}
	w.layout = w.NewLayout(w.world.Members)
	return nil
}

// Body implements actors.WireUp.
func (w *wireUp) Body(actor *actors.Rank) (err error) {
	stdout := w.start(actor.World())
	defer func() { err = cmp.Or(err, stdout.flush()) }()
	if w.identity.DisplayMap {
		return w.RunBody(actor, w.world, w.layout, stdout, w.displayMapAndRun)
	}
	return w.RunBody(actor, w.world, w.layout, stdout, w.body)
}

// start returns a rank's output. Its frame is not under the body, whose stack is to stay small.
func (w *wireUp) start(rank int) *lineWriter {
	if rank == w.identity.Ranks[0] {
		w.tracer.step("start")
	}
	stdout := &lineWriter{to: w.stdout}
	if tagged := w.bootstrap.Stdout(rank); tagged != nil && w.Stdout == nil {
		stdout.to = &sharedWriter{w: tagged}
	}
	return stdout
}

func (w *wireUp) displayMapAndRun(world *comm.Comm) error {
	if err := w.displayMap(world); err != nil {
		return err
	}
	return w.body(world)
}
