package runtime

import (
	"context"
	"io"
	"sync"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/sbgp"
)

// A group is the one copy of a communicator that its members in a process share.
type group struct {
	actors.Group
	process *process

	selected  sync.Once
	hierarchy *sbgp.Hierarchy

	divided             sync.Once
	neighbours, leaders []int

	// offspring holds what the leader in this process has worked out in Dup or Split, by the id
	// that it proposed, until every member has taken its part.
	offspring sync.Map
}

func (p *process) newGroup(id pml.Context, size int, members []int32) *group {
	g := &group{Group: actors.Group{ID: id, Size: size, Members: members, Local: true}, process: p}
	for rank := 0; rank < size && g.Local && p.identity.Processes > 1; rank++ {
		g.Local = g.place(rank).Process == p.identity.Process
	}
	return g
}

func (g *group) place(rank int) sbgp.Place {
	d := g.process.directory
	owner := int(d.owners[g.World(rank)])
	return sbgp.Place{Host: d.hosts[owner], Process: owner}
}

// byProcess returns the members in this process, and the lowest member in each
// process. Both are nil if all are in this one.
func (g *group) byProcess() (neighbours, leaders []int) {
	g.divided.Do(func() {
		seen := make(map[int]bool)
		for rank := 0; rank < g.Size && !g.Local; rank++ {
			process := g.place(rank).Process
			if process == g.process.identity.Process {
				g.neighbours = append(g.neighbours, rank)
			}
			if !seen[process] {
				seen[process], g.leaders = true, append(g.leaders, rank)
			}
		}
	})
	return g.neighbours, g.leaders
}

// A Comm is one rank's end of a communicator.
type Comm struct {
	collectives.Team
	group  *group
	stdout *lineWriter
}

func newComm(g *group, actor *actors.Rank, rank int, stdout *lineWriter) *Comm {
	return &Comm{
		Team:  collectives.Team{Comm: actors.Comm{Group: &g.Group, Actor: actor, Rank: rank}, Engine: g.process.engine},
		group: g, stdout: stdout,
	}
}

// Context returns the context that ends with the job.
func (c *Comm) Context() context.Context { return c.group.process.job.Context() }

// Hostname returns the name of the rank's host.
func (c *Comm) Hostname() string { return c.group.process.identity.Host }

// Stdout returns the rank's output.
func (c *Comm) Stdout() io.Writer { return c.stdout }

// Route returns what add_procs chose for a rank of the communicator.
func (c *Comm) Route(peer int) *pml.Route {
	p := c.group.process
	return p.routes.To(int(p.directory.owners[c.World(peer)]))
}

// Subgroups returns the subgroups that hold the rank. The caller must not change them.
func (c *Comm) Subgroups() []*sbgp.Subgroup {
	g := c.group
	g.selected.Do(func() { g.hierarchy = sbgp.Select(g.process.Params.Sbgp, g.Size, g.place) })
	return g.hierarchy.Of(c.Rank)
}
