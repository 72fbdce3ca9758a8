package comm

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/memory"
)

// splitArguments are those of one rank.
type splitArguments struct {
	color, key int
	id         pml.Context // of the communicator, should this rank lead it
}

// A membership is a rank's place in a new communicator. Without a group it has none.
type membership struct {
	group  *actors.Group
	layout *Layout
	rank   int
}

// A derivation is the result of a call that makes communicators, for the parent's members in one process.
// It is in the parent's Derivations, under a proposed id.
type derivation struct {
	made    sync.Once // where no one member is sure to come first
	of      func(parentRank int) membership
	pending atomic.Int32 // members that have not yet taken theirs
}

func (d *derivation) set(takers int, of func(parentRank int) membership) {
	d.of = of
	d.pending.Store(int32(takers))
}

func (c *Comm) publish(key pml.Context, takers int, of func(parentRank int) membership) {
	d := new(derivation)
	d.set(takers, of)
	c.Derivations.Store(key, d)
}

func (c *Comm) takeMembership(key pml.Context) membership {
	value, _ := c.Derivations.Load(key)
	d, _ := value.(*derivation)
	if d.pending.Add(-1) == 0 {
		c.Derivations.Delete(key)
	}
	return d.of(c.Rank)
}

// Split returns the communicator of the ranks that give the same color, in the
// order of their keys, or nil for a negative color. The ranks must agree on d. If that names
// a call that duplicates, the result has all ranks in their order.
//
// Rank 0 hears from every rank, and passes their arguments to the leader in each other process.
// Each leader then works out the memberships, once for its process, and tells the ranks there
// where to find them.
func (c *Comm) Split(ctx context.Context, d *collectives.Description, color, key int) (*Comm, error) {
	proposal, err := c.owner.BeginComm()
	if err != nil {
		c.Revoke(err)
		return nil, err
	}
	l, own, leadersProposal := c.layout, []splitArguments{{color, key, proposal}}, []pml.Context{proposal}
	leads := c.Rank == 0 || l.inProcess != nil && l.inProcess[0] == c.Rank
	err = c.Steps(ctx, d, func(call *collectives.Call) {
		all := own
		if d.Name.Duplicates() { // which needs only the arguments of rank 0
			call.Barrier()
		} else {
			if leads {
				all = make([]splitArguments, c.Size)
			}
			call.Gather(memory.Bytes(own), memory.Bytes(all), 0)
		}
		if leads {
			c.lead(call, d.Name, proposal, all)
		}
		bcastAmong(call, l.inProcess, memory.Bytes(leadersProposal))
	})
	var m membership
	if err == nil {
		m = c.takeMembership(leadersProposal[0])
	}
	return c.owner.join(proposal, m), err
}

// lead is a leader's part. It has a frame of its own, as every rank's stack is deepest in Split.
func (c *Comm) lead(call *collectives.Call, name collectives.Name, key pml.Context, all []splitArguments) {
	l, takers := c.layout, cmp.Or(len(c.layout.inProcess), c.Size)
	if l.leaders != nil {
		bcastAmong(call, l.leaders, memory.Bytes(all))
	}
	switch {
	case call.Err() != nil:
	case name.Duplicates():
		twin := l.process.Job.NewGroup(all[0].id, c.Members)
		c.publish(key, takers, func(rank int) membership { return membership{twin, l, rank} })
	default:
		memberships := l.split(all)
		c.publish(key, takers, func(rank int) membership { return memberships[rank] })
	}
}

func bcastAmong(call *collectives.Call, ranks []int, buf []byte) {
	call.Among(ranks, func() { call.Bcast(buf, 0) })
}

// join ends the making of a communicator, and returns the rank's end of it or nil.
func (r *rank) join(proposal pml.Context, m membership) *Comm {
	r.EndComm(proposal, m.group)
	if m.group == nil {
		return nil
	}
	return r.newComm(m.group, m.layout, m.rank)
}

// split returns the membership of each rank that has a color with a member in this process.
func (l *Layout) split(all []splitArguments) []membership {
	colors := make(map[int][]int32)
	for rank, a := range all {
		if a.color >= 0 {
			colors[a.color] = append(colors[a.color], int32(rank))
		}
	}
	memberships := make([]membership, len(all))
	for _, members := range colors {
		if l.countInProcess(members) == 0 {
			continue
		}
		slices.SortFunc(members, func(a, b int32) int { return cmp.Or(cmp.Compare(all[a].key, all[b].key), cmp.Compare(a, b)) })
		set := l.subset(members)
		group, layout := l.process.Job.NewGroup(all[members[0]].id, set), l.process.NewLayout(set)
		for rank, parentRank := range members {
			memberships[parentRank] = membership{group, layout, rank}
		}
	}
	return memberships
}
