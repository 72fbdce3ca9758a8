package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/modex"
)

// A deadRail is one on which a probe has failed.
type deadRail struct {
	Transport, Rail, Reason string
}

func (r deadRail) Error() string {
	return fmt.Sprintf("%s passes nothing on %s: %s", r.Transport, r.Rail, r.Reason)
}

func (r deadRail) carries(m *pml.Module) bool {
	probed, is := m.Module.(extension.ProbedModule)
	return is && m.Transport == r.Transport && probed.Rail() == r.Rail
}

// probe tries the job's rails before add_procs. Both ends of a route must agree on it, so all
// processes learn which rails have failed anywhere, and give those up.
func (p *process) probe(ctx context.Context, d *modex.Directory) error {
	if !slices.ContainsFunc(d.Cards, func(c *modex.Card) bool { return c.Probes }) {
		return nil
	}
	failed := p.probeOwn(ctx, d)
	if err := ctx.Err(); err != nil { // the job's end has cut the probes short, which says nothing of the rails
		return err
	}
	own, err := json.Marshal(failed)
	if err != nil {
		return err
	}
	published, err := p.bootstrap.Exchange(ctx, own)
	if err != nil {
		return err
	}
	dead, err := deadRails(published, d)
	if err != nil {
		return err
	}
	for _, r := range dead {
		if err := p.giveUp(r); err != nil {
			return err
		}
	}
	p.warnOf(dead)
	return nil
}

// deadRails returns each rail that some process has published, with the first reason.
func deadRails(published [][]byte, d *modex.Directory) (dead []deadRail, _ error) {
	for process, data := range published {
		var theirs []deadRail
		if err := json.Unmarshal(data, &theirs); err != nil {
			return nil, fmt.Errorf("%s cannot join: the outcome of its probes is malformed: %w", d.Name(process), err)
		}
		for _, r := range theirs {
			if !slices.ContainsFunc(dead, func(known deadRail) bool { return known.Transport == r.Transport && known.Rail == r.Rail }) {
				dead = append(dead, r)
			}
		}
	}
	return dead, nil
}

func (p *process) probeOwn(ctx context.Context, d *modex.Directory) []deadRail {
	outcomes := make([]deadRail, len(p.Routes.Modules))
	var probes sync.WaitGroup
	for i, m := range p.Routes.Modules {
		if probed, is := m.Module.(extension.ProbedModule); is {
			probes.Go(func() {
				if peer, err := probed.Probe(ctx, m.Procs(d.Peers)); err != nil {
					outcomes[i] = deadRail{m.Transport, probed.Rail(), fmt.Sprintf("from %s to %s: %v", d.Name(p.identity.Process), d.Name(peer), err)}
				}
			})
		}
	}
	probes.Wait()
	return slices.DeleteFunc(outcomes, func(r deadRail) bool { return r == deadRail{} })
}

// giveUp closes the process's module on a dead rail, if it has one. That is an error only if it
// leaves none of a transport that was asked for.
func (p *process) giveUp(r deadRail) error {
	i := slices.IndexFunc(p.Routes.Modules, r.carries)
	if i < 0 {
		return nil
	}
	_ = p.Routes.Modules[i].Close() // its cause is known
	p.Routes.Modules, p.Routes.Missing = slices.Delete(p.Routes.Modules, i, i+1), append(p.Routes.Missing, r)
	if p.Params.Transports.Demands(r.Transport) && !slices.ContainsFunc(p.Routes.Modules, func(m *pml.Module) bool { return m.Transport == r.Transport }) {
		return fmt.Errorf("%w: transport %s was asked for, but %w", fault.ErrArg, r.Transport, r)
	}
	return nil
}

// warnOf has the first process speak for the job.
func (p *process) warnOf(dead []deadRail) {
	if dead == nil || p.identity.Process != 0 || p.Logger == nil {
		return
	}
	reasons := make([]string, len(dead))
	for i, r := range dead {
		reasons[i] = r.Error()
	}
	p.Logger.Warn(strings.Join(reasons, "; ") + "; the job takes its other rails, or the next transport")
}
