package runtime

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/runtime/internal/agree"
)

// The calls that hold a poll, as bits.
const (
	agreeCall = 1 << iota
	shrinkCall
)

// newAgreements returns the machine for the process, which only the job actor may call.
func (p *process) newAgreements() *agree.Machine {
	topic := actors.NewTopic(p.job, actors.AgreementTopic, func(from int, n agree.Message) { p.agreements.Read(from, n) })
	return agree.New(agree.World{
		Process: p.identity.Process, Owners: p.directory.owners, FaultTolerant: p.Recovery, Live: p.job.Live, Send: topic.Send,
		Knowledge: func(t *agree.Tally) { t.Failed, t.Acknowledged = p.job.Casualties(), p.job.Acknowledged() },
	})
}

// submit casts a vote. The job actor calls decided once the process knows the
// verdict and every failure in it.
func (p *process) submit(motion *agree.Instance, vote *agree.Tally, decided func(*agree.Tally)) {
	p.job.Do(func() {
		p.agreements.Vote(motion, vote, func(verdict *agree.Tally) {
			p.job.AfterFailures(verdict.Failed, func() { decided(verdict) })
		})
	})
}

// A voter is a rank that waits for a verdict.
type voter struct {
	pml.Request
	purpose pml.Purpose
	verdict *agree.Tally
	remnant *group // after Shrink
}

func (v *voter) Purpose() pml.Purpose { return v.purpose }

// vote takes part in the communicator's next poll. Neither a revocation nor a
// failure stops that, and the vote stands even if ctx ends first.
func (c *Comm) vote(ctx context.Context, call string, vote *agree.Tally) (*voter, error) {
	p, sequence := c.group.process, int(c.polls.Add(1))
	v := &voter{purpose: pml.Purpose{
		Call: call, Comm: c.ID, Members: c.Members, Context: ctx, Collective: pml.Collective{Sequence: -sequence},
	}}
	v.Owner = v
	v.Prepare(pml.Task, nil)
	vote.Voters, vote.Lowest = []int32{int32(c.Rank)}, int32(c.Rank)
	motion := &agree.Instance{Key: agree.Key{Comm: c.ID, Sequence: sequence}, Size: c.Size, Members: c.Members.Members()}
	p.submit(motion, vote, func(verdict *agree.Tally) {
		if v.verdict = verdict; verdict.Calls == shrinkCall {
			v.remnant = c.group.shrunk(verdict)
		}
		v.Complete(nil)
	})

	until := c.Context()
	if ctx != nil {
		var cancel context.CancelFunc
		until, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.Context(), cancel)()
	}
	switch {
	case !c.Actor.Await(until, &v.Request):
		v.Notify(func() { c.forsake(v.remnant) })
		fallthrough
	case c.Actor.Err() != nil:
		return nil, c.Actor.Interrupted(ctx)
	case v.verdict.Calls != vote.Calls:
		return nil, fmt.Errorf("%w: some called Agree and others Shrink", fault.ErrMismatch)
	}
	return v, nil
}

// Agree returns whether ok is true on every member that has not failed or
// returned. The context may be nil.
func (c *Comm) Agree(ctx context.Context, ok bool) (bool, error) {
	v, err := c.vote(ctx, "Agree", &agree.Tally{Calls: agreeCall, Dissent: !ok})
	return err == nil && !v.verdict.Dissent, err
}

// A remnant is the outcome of Shrink for the members in one process. It is the job actor's.
type remnant struct {
	verdict *agree.Tally
	group   *group
}

// Shrink returns the communicator of the members that have not failed or
// returned. The context may be nil.
func (c *Comm) Shrink(ctx context.Context) (*Comm, error) {
	proposal, err := c.Actor.BeginComm()
	if err != nil {
		return nil, err
	}
	v, err := c.vote(ctx, "Shrink", &agree.Tally{Calls: shrinkCall, Proposal: proposal})
	if err != nil {
		c.Actor.EndComm(proposal, nil)
		return nil, err
	}
	c.Acknowledge(v.remnant.set)
	rank, _ := slices.BinarySearch(v.verdict.Voters, int32(c.Rank))
	return c.join(proposal, seat{v.remnant, rank}), nil
}

// forsake revokes the outcome, if any, of a Shrink that the rank has left. The
// others would wait for it there.
func (c *Comm) forsake(g *group) {
	if g != nil && c.Context().Err() == nil {
		child := actors.Comm{Group: &g.Group, Actor: c.Actor}
		child.Revoke(fmt.Errorf("%w: world rank %d left the Shrink that made it", fault.ErrRevoked, c.Actor.World()))
	}
}

// shrunk returns the same group to all members in the process, who get a verdict
// one right after the other.
func (g *group) shrunk(verdict *agree.Tally) *group {
	r := &g.remnant
	if r.verdict != verdict {
		members := make([]int32, len(verdict.Voters))
		for i, voter := range verdict.Voters {
			members[i] = int32(g.World(int(voter)))
		}
		r.verdict, r.group = verdict, g.process.newShape(ranks.Of(members)).newGroup(verdict.Proposal)
	}
	return r.group
}
