package comm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A creation is one member's part in a CreateGroup. Every member sends a proposal to the root, which
// answers each with the outcome. The root is the member that is lowest in the world, so that members which
// disagree about the order still meet there.
//
// The root takes every live member's proposal and answers it, even after it has met a failure. So no
// message is left for a later call with the same tag, and all get the same outcome unless the root fails.
// Any other error revokes the parent, which drops its messages.
type creation struct {
	parent  *Comm
	ctx     context.Context
	members ranks.Set
	tag     int

	request pml.Request
	message creationMessage // the buffer of request
}

// A creationMessage is a proposal or an outcome.
type creationMessage struct {
	members ranks.Digest
	id      pml.Context
	failed  int // in an outcome, the rank in the world of a member that has failed, or else noFailure
}

const noFailure = -1

// CreateGroup returns the communicator of some members, which alone call it. Any other rank gets nil.
func (c *Comm) CreateGroup(ctx context.Context, members ranks.Set, tag int) (*Comm, error) {
	if members.Rank(c.WorldRank()) < 0 {
		return nil, nil
	}
	k := &creation{parent: c, ctx: ctx, members: members, tag: tag}
	k.request.Owner = k
	proposal, err := c.owner.BeginComm()
	if err != nil {
		return nil, c.leave(collectives.CreateGroup, err)
	}
	id, err := k.agree(proposal)
	if err != nil {
		c.owner.EndComm(proposal, nil)
		return nil, c.leave(collectives.CreateGroup, err)
	}
	return c.owner.join(proposal, c.create(id, members)), nil
}

// agree returns the id of the communicator, which is the proposal of its rank 0.
func (k *creation) agree(proposal pml.Context) (pml.Context, error) {
	if err := k.parent.Err(k.ctx); err != nil {
		return 0, err
	}
	own, run := creationMessage{k.members.Digest(), proposal, noFailure}, k.propose
	if k.members.Lowest() == k.parent.WorldRank() {
		run = k.decide
	}
	outcome, err := run(own)
	if err == nil && outcome.failed != noFailure {
		err = (&pml.Failure{Rank: outcome.failed}).Err()
	}
	return outcome.id, err
}

// propose is the part of a member that is not the root.
func (k *creation) propose(own creationMessage) (outcome creationMessage, err error) {
	root := k.members.Lowest()
	if err := k.send(root, own); err != nil {
		return outcome, err
	}
	return k.receive(root)
}

// decide is the part of the root.
func (k *creation) decide(own creationMessage) (outcome creationMessage, err error) {
	outcome = own
	for member := range k.others {
		switch proposal, err := k.receive(member); {
		case errors.Is(err, fault.ErrProcFailed):
			outcome.failed = member
		case err != nil:
			return outcome, err
		case member == k.members.World(0):
			outcome.id = proposal.id
		}
	}
	for member := range k.others {
		if err := k.send(member, outcome); err != nil && !errors.Is(err, fault.ErrProcFailed) {
			return outcome, err
		}
	}
	return outcome, nil
}

// others yields the other members, as ranks of the world.
func (k *creation) others(yield func(int) bool) {
	for rank := range k.members.Size() {
		if member := k.members.World(rank); member != k.parent.WorldRank() && !yield(member) {
			return
		}
	}
}

// send sends m to a rank of the world.
func (k *creation) send(to int, m creationMessage) error {
	c, r := k.parent, k.parent.owner
	if err := c.failures().Of(to).Err(); err != nil {
		return err
	}
	k.message = m
	k.prepare(pml.Send, c.Rank)
	k.request.Envelope.Address(pml.Eager, to, 0)
	sent, err := r.router.SendEager(&k.request.Envelope, typemap.Contiguous(k.request.Buf), false)
	if sent || err != nil {
		return err
	}
	r.Lock()
	r.StartRendezvous(&k.request, to)
	r.Lock()
	return k.finish()
}

// receive returns the next message from a rank of the world, which must be for the same members.
func (k *creation) receive(from int) (creationMessage, error) {
	c, source := k.parent, k.parent.Members.Rank(from)
	k.prepare(pml.Receive, source)
	c.owner.Lock()
	c.owner.Post(&k.request)
	err := k.finish()
	if err == nil && k.message.members != k.members.Digest() {
		err = fmt.Errorf("%w: ranks %d and %d called CreateGroup with tag %d and different groups", fault.ErrMismatch, c.Rank, source, k.tag)
	}
	return k.message, err
}

func (k *creation) prepare(mode pml.Mode, source int) {
	k.request.Prepare(mode, memory.Of(&k.message))
	k.request.Envelope.Set(k.parent.ID.Creation(), 0, source, k.tag)
}

// finish waits for the request, and releases the token.
func (k *creation) finish() error {
	r := k.parent.owner
	defer r.Unlock()
	r.Await(k.ctx, &k.request)
	r.Retire(&k.request)
	return asRevoked(k.request.Err)
}

// Purpose implements pml.Owner.
func (k *creation) Purpose() pml.Purpose {
	return pml.Purpose{Call: collectives.CreateGroup.String(), Comm: k.parent.ID, Members: k.parent.Members, Context: k.ctx}
}

// create returns the rank's place in the communicator of members. The first of them to come makes
// what those in this process share.
func (c *Comm) create(id pml.Context, members ranks.Set) membership {
	l := c.layout
	value, _ := c.Derivations.LoadOrStore(id, new(derivation))
	d, _ := value.(*derivation)
	d.made.Do(func() {
		group, layout := l.process.Job.NewGroup(id, members), l.process.NewLayout(members)
		d.set(cmp.Or(len(layout.inProcess), members.Size()), func(parentRank int) membership {
			return membership{group, layout, members.Rank(l.members.World(parentRank))}
		})
	})
	return c.takeMembership(id)
}
