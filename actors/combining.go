package actors

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Contribution is a message that lends a rank's buffers to a combining node: a set of ranks
// of one process, whose arrivals the actor of one of them counts. The last to arrive, the
// combiner, gets all contributions, works on everyone's buffers and completes them. So a
// collective costs each rank one message and at most one park.
//
// A contribution is never withdrawn. Until its node is complete, a revocation, a member's
// failure or the end of the job fails it; after that the combiner must complete it, whatever happens.
type Contribution struct {
	// The envelope names the collective and the rank, and has the signature that all
	// must share. After ErrMismatch, Got is the envelope of one that differs.
	pml.Request
	Call  pml.Owner // the collective that makes it
	Level int       // tells apart the nodes of one collective
	Total int       // of the node's contributions

	// Combiner says that this one has completed the node. Earlier leads through the others.
	Combiner bool
	Earlier  *Contribution

	group   *Group
	home    *Rank
	arrived int // contributions up to this one
}

// Purpose implements pml.Owner.
func (c *Contribution) Purpose() pml.Purpose { return c.Call.Purpose() }

// Forget drops the references of a completed contribution to its job.
func (c *Contribution) Forget() { c.group, c.home, c.Earlier = nil, nil, nil }

// Contribute posts c to the actor of home, a rank of g in this process, and waits for the outcome.
// If ctx, which may be nil, ends first, it calls interrupt, which must revoke g, and goes on
// waiting. The caller holds no token.
func (r *Rank) Contribute(ctx context.Context, g *Group, home int, c *Contribution, advice Spin, interrupt func()) error {
	c.Prepare(pml.Combine, nil)
	c.Owner, c.group, c.home, c.Combiner = c, g, r.job.byWorld[g.Members.World(home)], false
	c.home.box.PostUserMessage(c)
	if c.Done() {
		return c.Err
	}
	r.Lock()
	r.box.Matcher.Loans.Add(&c.Request)
	if r.ended.Load() {
		c.abandon()
	}
	for !r.Wait(ctx, []*pml.Request{&c.Request}, All, advice) {
		r.Unlock()
		interrupt()
		ctx = nil
		r.Lock()
	}
	r.Retire(&c.Request)
	r.Unlock()
	return c.Err
}

// Receive implements mailbox.Direct.
func (c *Contribution) Receive() { c.home.nodes.add(c) }

// abandon revokes the communicator of a goroutine that has outlived its rank inside a collective,
// unless a failure, such as the rank's own, ends that collective anyway.
func (c *Contribution) abandon() {
	if c.group.Stop(c.Envelope.Tag()) != nil {
		return
	}
	c.group.Revoke(fmt.Errorf("%w: rank %d returned during a collective", fault.ErrRevoked, c.Envelope.Source()))
}

func (c *Contribution) sharesNode(d *Contribution) bool {
	return c.group == d.group && c.Envelope.Tag() == d.Envelope.Tag() && c.Level == d.Level
}

// nodeErr says why the node that c is for can never be complete, or returns nil.
func (c *Contribution) nodeErr() error {
	g := c.group
	if cause := g.Revocation(); cause != nil {
		return cause
	}
	if g.job.life.aborted.Load() {
		return fault.ErrAborted
	}
	return g.Stop(c.Envelope.Tag())
}

// combiningNodes holds the latest contribution to each incomplete node that a rank is home to.
type combiningNodes []*Contribution

func (nodes *combiningNodes) add(c *Contribution) {
	if cause := c.nodeErr(); cause != nil {
		c.Complete(cause)
		return
	}
	i := slices.IndexFunc(*nodes, c.sharesNode)
	if i < 0 {
		i, *nodes = len(*nodes), append(*nodes, nil)
		c.home.box.Matcher.Widen()
	}
	c.Earlier, c.arrived = (*nodes)[i], 1
	if earlier := c.Earlier; earlier != nil {
		if earlier.Envelope.Signature() != c.Envelope.Signature() {
			c.Got = earlier.Envelope
			c.Complete(fault.ErrMismatch)
			return
		}
		c.arrived += earlier.arrived
	}
	(*nodes)[i] = c
	if c.arrived == c.Total {
		*nodes = slices.Delete(*nodes, i, i+1)
		c.Combiner = true
		c.Complete(nil)
	}
}

// failBlocked fails the contributions to the nodes that can never be complete.
func (nodes *combiningNodes) failBlocked() {
	*nodes = slices.DeleteFunc(*nodes, func(c *Contribution) bool {
		cause := c.nodeErr()
		for cause != nil && c != nil {
			earlier := c.Earlier
			c.Complete(cause)
			c = earlier
		}
		return cause != nil
	})
}
