package runtime

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/sbgp"
)

// displayMap has rank 0 of the world print every process's routes and the tree of
// subgroups, before any rank goes on. It is a collective.
func (c *Comm) displayMap(w io.Writer) error {
	var routes []byte
	if p := c.group.process; c.Rank == p.identity.Ranks[0] {
		routes = p.describeRoutes()
	}
	var printErr error
	call := c.Begin(c.Context(), &collectives.Description{Name: collectives.GatherValue})
	if all := call.GatherBlobs(routes, 0); c.Rank == 0 && call.Err() == nil {
		text := bytes.NewBufferString("\nroutes\n")
		text.Write(bytes.Join(all, nil))
		text.WriteString("\nsubgroups\n")
		c.group.describeSubgroup(text, c.group.selection().Top(), "  ")
		text.WriteString("\n")
		_, printErr = w.Write(text.Bytes())
	}
	call.Barrier()
	return cmp.Or(call.End(), printErr)
}

// describeRoutes returns a line for each set of peers that are reached alike.
func (p *process) describeRoutes() []byte {
	var order []string
	peers := make(map[string][]int)
	for peer := range p.identity.Processes {
		rails := describeRails(p.routes.To(peer))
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
		if texts[i] = strings.TrimSpace(rail.Module.Transport + " " + rail.Device); len(texts) > 1 {
			texts[i] += fmt.Sprintf(" %d%%", rail.Weight)
		}
	}
	return strings.Join(texts, ", ")
}

// describeSubgroup prints g and the subgroups below it.
func (s *shape) describeSubgroup(text *bytes.Buffer, g *sbgp.Subgroup, indent string) {
	fmt.Fprintf(text, "%s%s: %s", indent, g.Name, bootstrap.SetOf(g.Ranks...))
	host := s.place(g.Ranks[0]).Host
	if !slices.ContainsFunc(g.Ranks, func(rank int) bool { return s.place(rank).Host != host }) {
		fmt.Fprint(text, " on ", s.process.directory.cards[host].Host)
	}
	if g.Rails > 1 {
		fmt.Fprintf(text, " over %d rails", g.Rails)
	}
	text.WriteString("\n")
	for _, below := range g.Below {
		s.describeSubgroup(text, below, indent+"  ")
	}
}
