package runtime

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/runtime/components"
)

// wireUp returns what the rank actors need to wire the process up over the opened transports.
func (p *process) wireUp(opened components.Transports, oversubscribed bool) actors.WireUp {
	card := modex.Own(&p.identity)
	card.Params, card.Recovery, card.Oversubscribed = p.Params.Hash(), p.Recovery, oversubscribed
	for _, t := range opened {
		if t.Err != nil {
			card.Lacks[t.Name] = t.Err.Error()
			p.Routes.Missing = append(p.Routes.Missing, fmt.Errorf("%s: %w", t.Name, t.Err))
		}
		if len(t.Modules) == 0 {
			continue
		}
		cards := pml.Cards{Transport: t.Name}
		for _, module := range t.Modules {
			cards.Modules = append(cards.Modules, module.Card())
			p.Routes.Modules = append(p.Routes.Modules, &pml.Module{Module: module, Transport: t.Name})
			_, hasPort := module.(fabric.Module)
			_, isProbed := module.(extension.ProbedModule)
			card.HasPorts, card.Probes = card.HasPorts || hasPort, card.Probes || isProbed
		}
		card.Transports = append(card.Transports, cards)
	}
	p.traceStep("open transports")
	return actors.WireUp{
		Card: card, Bootstrap: p.bootstrap, Routes: &p.Routes,
		Probe: p.probe, SelectSubgroups: p.selectSubgroups, Body: p.runBody, Trace: p.traceStep,
	}
}

func (p *process) selectSubgroups(leader *actors.Rank, d *modex.Directory, world *actors.Group) error {
	p.Directory, p.world = d, world
	p.Settings.Oversubscribed = d.Oversubscribed
	if err := p.startServices(); err != nil {
		return err
	}
	if err := p.exchangePorts(leader); err != nil {
		return err
	}
	p.layout = p.NewLayout(world.Members)
	return nil
}

func (p *process) runBody(actor *actors.Rank) (err error) {
	stdout := p.output(actor.World())
	defer func() { err = cmp.Or(err, stdout.flush()) }()
	if p.identity.DisplayMap {
		return p.RunBody(actor, p.world, p.layout, stdout, p.displayMapAndRun)
	}
	return p.RunBody(actor, p.world, p.layout, stdout, p.body)
}

// output returns a rank's. Its frame is not under the body, whose stack is to stay small.
//
//go:noinline
func (p *process) output(rank int) *lineWriter {
	if tagged := p.bootstrap.Stdout(rank); tagged != nil && p.Stdout == nil {
		return &lineWriter{to: &sharedWriter{w: tagged}}
	}
	return &lineWriter{to: p.stdout}
}
