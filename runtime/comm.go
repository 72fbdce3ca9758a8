package runtime

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/sbgp"
)

// A group is the one copy of a communicator that its members in a process share.
type group struct {
	actors.Group
	*shape

	// offspring holds what the leader in this process has worked out in Dup or Split, by the id
	// that it proposed, until every member has taken its part.
	offspring sync.Map
	remnant   remnant
}

func (s *shape) newGroup(id pml.Context) *group {
	return &group{Group: actors.Group{ID: id, Size: s.set.Size(), Members: s.set, Local: s.local}, shape: s}
}

// A Comm is one rank's end of a communicator.
type Comm struct {
	collectives.Team
	group  *group
	stdout *lineWriter
	polls  atomic.Uint32 // that Agree and Shrink have held
}

// newComm returns a communicator that is flat until it is given its hierarchy.
func newComm(g *group, actor *actors.Rank, rank int, stdout *lineWriter) *Comm {
	c := &Comm{
		Team:  collectives.Team{Comm: actors.Comm{Group: &g.Group, Actor: actor, Rank: rank}, Engine: g.process.engine},
		group: g, stdout: stdout,
	}
	c.Register()
	return c
}

// Context returns the context that ends with the job.
func (c *Comm) Context() context.Context { return c.Actor.Context() }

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
func (c *Comm) Subgroups() []*sbgp.Subgroup { return c.group.selection().Of(c.Rank) }

// Place says where the rank runs.
func (c *Comm) Place() sbgp.Place { return c.group.place(c.Rank) }

// Set returns the members.
func (c *Comm) Set() ranks.Set { return c.group.set }
