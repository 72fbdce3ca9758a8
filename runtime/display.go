package runtime

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/sbgp"
)

func (p *process) displayMapAndRun(world *comm.Comm) error {
	if err := p.displayMap(world); err != nil {
		return err
	}
	return p.body(world)
}

// displayMap has rank 0 of the world print every process's routes and the tree of
// subgroups, before any rank goes on. It is a collective.
func (p *process) displayMap(world *comm.Comm) error {
	var routes []byte
	if world.Rank == p.identity.Ranks[0] {
		routes = p.describeRoutes()
	}
	var printErr error
	err := world.Steps(world.Context(), &collectives.Description{Name: collectives.GatherValue}, func(call *collectives.Call) {
		all := call.GatherBlobs(routes, 0)
		if world.Rank == 0 && call.Err() == nil {
			text := bytes.NewBufferString("\nroutes\n")
			text.Write(bytes.Join(all, nil))
			text.WriteString("\nsubgroups\n")
			p.describeSubgroup(text, world, world.Subgroups().Top(), "  ")
			text.WriteString("\n")
			_, printErr = (&lineWriter{to: p.stdout}).Write(text.Bytes())
		}
		call.Barrier()
	})
	return cmp.Or(err, printErr)
}

// describeRoutes returns a line for each set of peers that are reached alike.
func (p *process) describeRoutes() []byte {
	var order []string
	peers := make(map[string][]int)
	for peer := range p.identity.Processes {
		rails := describeRails(p.Routes.To(peer))
		if peers[rails] == nil {
			order = append(order, rails)
		}
		peers[rails] = append(peers[rails], peer)
	}
	var text []byte
	for _, rails := range order {
		text = fmt.Appendf(text, "  process %d to %s: %s\n", p.identity.Process, bootstrap.SetOf(peers[rails]...), rails)
	}
	return text
}

func describeRails(route *pml.Route) string {
	texts := make([]string, len(route.All))
	for i, rail := range route.All {
		texts[i] = strings.TrimSpace(rail.Module.Transport + " " + rail.Device)
		if len(texts) > 1 {
			texts[i] += fmt.Sprintf(" %d%%", rail.Weight)
		}
	}
	return strings.Join(texts, ", ")
}

// describeSubgroup prints g and the subgroups below it.
func (p *process) describeSubgroup(text *bytes.Buffer, world *comm.Comm, g *sbgp.Subgroup, indent string) {
	fmt.Fprintf(text, "%s%s: %s", indent, g.Name, bootstrap.SetOf(g.Ranks...))
	host := world.Place(g.Ranks[0]).Host
	if !slices.ContainsFunc(g.Ranks, func(rank int) bool { return world.Place(rank).Host != host }) {
		fmt.Fprint(text, " on ", p.Directory.Cards[host].Host)
	}
	if g.Rails > 1 {
		fmt.Fprintf(text, " over %d rails", g.Rails)
	}
	text.WriteString("\n")
	for _, below := range g.Below {
		p.describeSubgroup(text, world, below, indent+"  ")
	}
}
