package comm

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/agree"
	"github.com/mpigo/mpigo/internal/fault"
)

// The calls that hold an agreement, as bits.
const (
	agreeCall = 1 << iota
	shrinkCall
)

// Vote casts a vote. The job actor calls decided once the process knows the
// decision and every failure in it.
func (p *Process) Vote(instance *agree.Instance, vote *agree.Tally, decided func(*agree.Tally)) {
	p.Job.Do(func() {
		p.Agreements.Vote(instance, vote, func(decision *agree.Tally) {
			p.Job.Failures.After(decision.Failed, func() { decided(decision) })
		})
	})
}

// nextAgreement returns the communicator's next, and signs the rank's vote in it.
func (c *Comm) nextAgreement(vote *agree.Tally) *agree.Instance {
	vote.Voters, vote.Lowest = []int32{int32(c.Rank)}, int32(c.Rank)
	return &agree.Instance{Key: agree.Key{Comm: c.ID, Sequence: int(c.agreements.Add(1))}, Size: c.Size, Members: c.Members.Members()}
}

// A voter is a rank that waits for a decision.
type voter struct {
	pml.Request
	purpose  pml.Purpose
	decision *agree.Tally
	shrunk   membership // after Shrink
}

// Purpose implements pml.Owner.
func (v *voter) Purpose() pml.Purpose { return v.purpose }

// vote takes part in the communicator's next agreement. Neither a revocation nor a
// failure stops that, and the vote stands even if ctx ends first.
func (c *Comm) vote(ctx context.Context, call string, vote *agree.Tally) (*voter, error) {
	if c.owner.checksOrder() {
		s := sequence{comm: c, agreements: true}
		if err := s.enter(call, true); err != nil {
			return nil, err
		}
		defer s.exit()
	}
	r, instance := c.owner, c.nextAgreement(vote)
	v := &voter{purpose: pml.Purpose{
		Call: call, Comm: c.ID, Members: c.Members, Context: ctx, Collective: pml.Collective{Sequence: -instance.Sequence},
	}}
	v.Owner = v
	v.Prepare(pml.Task, nil)
	r.process.Vote(instance, vote, func(decision *agree.Tally) {
		v.decision = decision
		if decision.Calls == shrinkCall {
			v.shrunk = c.shrink(decision)
		}
		v.Complete(nil)
	})

	until := c.until(ctx)
	r.Lock()
	decided := r.Wait(until, []*pml.Request{&v.Request}, actors.All, actors.SpinNever)
	r.Unlock()
	if s := r.simulation(); s != nil && decided && !c.layout.local {
		s.Sleep(until, 2*s.Platform.Latency) // for a ballot and the decision, which one process does not send
	}
	switch {
	case !decided:
		v.Notify(func() { c.revokeUnjoined(v.shrunk.group) })
		fallthrough
	case r.Err(endless) != nil:
		return nil, r.Err(ctx)
	case v.decision.Calls != vote.Calls:
		return nil, fmt.Errorf("%w: some called Agree and others Shrink", fault.ErrMismatch)
	}
	return v, nil
}

// Agree returns whether ok is true on every member that has not failed or returned.
func (c *Comm) Agree(ctx context.Context, ok bool) (bool, error) {
	v, err := c.vote(ctx, "Agree", &agree.Tally{Calls: agreeCall, Dissent: !ok})
	return err == nil && !v.decision.Dissent, err
}

// Shrink returns the communicator of the members that have not failed or returned.
func (c *Comm) Shrink(ctx context.Context) (*Comm, error) {
	proposal, err := c.owner.BeginComm()
	if err != nil {
		return nil, err
	}
	v, err := c.vote(ctx, "Shrink", &agree.Tally{Calls: shrinkCall, Proposal: proposal})
	if err == nil && v.shrunk.group == nil {
		err = fmt.Errorf("%w: the other ranks count this one as failed", fault.ErrProcFailed)
	}
	if err != nil {
		c.owner.EndComm(proposal, nil)
		return nil, err
	}
	c.owner.AckLeftOut(c.Group, v.shrunk.group)
	return c.owner.join(proposal, v.shrunk), nil
}

// revokeUnjoined revokes the result, if any, of a Shrink that the rank has left. The
// others would wait for it there.
func (c *Comm) revokeUnjoined(g *actors.Group) {
	if g != nil && c.Context().Err() == nil {
		g.Revoke(fmt.Errorf("%w: world rank %d left the Shrink that made it", fault.ErrRevoked, c.WorldRank()))
	}
}

// shrink returns the rank's place among the voters of a decision. It has none if its vote
// came too late. Only the job actor may call it.
func (c *Comm) shrink(decision *agree.Tally) membership {
	l, voters, key := c.layout, decision.Voters, decision.Proposal
	if _, voted := slices.BinarySearch(voters, int32(c.Rank)); !voted {
		return membership{}
	}
	if _, known := c.Derivations.Load(key); !known {
		set := l.subset(voters)
		group, layout := l.process.Job.NewGroup(key, set), l.process.NewLayout(set)
		c.publish(key, l.countInProcess(voters), func(member int) membership {
			rank, _ := slices.BinarySearch(voters, int32(member))
			return membership{group, layout, rank}
		})
	}
	return c.takeMembership(key)
}
