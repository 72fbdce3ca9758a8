package actors

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/internal/ft"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A Group is what the members of a communicator in one process share.
type Group struct {
	ID      pml.Context
	Members ranks.Set
	// Derivations is where the members share the communicators that they are making from this one. What
	// a member leaves there, because a revocation or a failure has ended its call, goes with the group.
	Derivations sync.Map

	job     *Job
	revoked atomic.Pointer[error]
	relayed atomic.Bool // this process has told every member of that
	// dependents has as its keys the groups that a revocation by a rank of this process extends to.
	dependents sync.Map

	failed *pml.FailedMembers
	// How far the process has acknowledged the failed members: its own, and those of the
	// communicator that it is shrunk from.
	acknowledged, leftOut ft.Cursor
}

// NewGroup returns one for the ranks of j.
func (j *Job) NewGroup(id pml.Context, members ranks.Set) *Group {
	return &Group{ID: id, Members: members, job: j, failed: pml.NewFailedMembers(id, members)}
}

// Failed returns the members that are known to have failed, as ranks of g in rising order.
func (g *Group) Failed() []int { return g.failedIn(g.job.Failures.Known()) }

// FirstFailure returns that of the first member that is known to have failed, or nil.
func (g *Group) FirstFailure() *pml.Failure {
	if failed := g.failed.In(g.job.Failures.Known()); len(failed) > 0 {
		return failed[0]
	}
	return nil
}

func (g *Group) failedIn(failures *pml.Failures) []int {
	failed := g.failed.In(failures)
	members := slices.Grow([]int(nil), len(failed))
	for _, f := range failed {
		members = append(members, g.Members.Rank(f.Rank))
	}
	slices.Sort(members)
	return members
}

// Stop says which failure keeps the collective with a tag from finishing, or returns nil.
func (g *Group) Stop(tag int) error { return g.failed.Stop(g.job.Failures.Known(), tag) }

// Revocation returns the cause that some member gave to Revoke, or nil.
func (g *Group) Revocation() error {
	if cause := g.revoked.Load(); cause != nil {
		return *cause
	}
	return nil
}

// IsRevoked reports whether there is one.
func (g *Group) IsRevoked() bool { return g.revoked.Load() != nil }

// Revoke fails every unmatched and every later operation of every member with
// cause. Only the first call has an effect. It never blocks.
func (g *Group) Revoke(cause error) {
	if g.revoked.CompareAndSwap(nil, &cause) {
		g.Relay()
		var dependents []*Group
		for dependent := range g.dependents.Range {
			dependents = append(dependents, dependent.(*Group))
		}
		slices.SortFunc(dependents, func(a, b *Group) int { return cmp.Compare(a.ID, b.ID) }) // so that a simulation repeats itself
		for _, dependent := range dependents {
			dependent.Revoke(cause)
		}
	}
}

// AddDependent has a group of the same members revoked along with g, until remove is called. Every
// process that has members must do so, as only the one that revokes g extends that. So remove must wait until
// no member in any process can begin to wait in dependent, or until that is revoked.
func (g *Group) AddDependent(dependent *Group) (remove func()) {
	g.dependents.Store(dependent, nil)
	if cause := g.Revocation(); cause != nil {
		dependent.Revoke(cause)
	}
	return func() { g.dependents.Delete(dependent) }
}

// Relay tells every member of a revocation, unless there is none or this process has.
func (g *Group) Relay() {
	cause := g.Revocation()
	if cause == nil || g.relayed.Swap(true) {
		return
	}
	for rank := range g.Members.Size() {
		g.job.Router.revoke(g.Members.World(rank), revokeComm{g.ID, cause})
	}
}

// relayRevocation passes on that of a communicator, if a process is lost: that may have
// told only some members.
func (r *Rank) relayRevocation(id pml.Context) {
	if r.client != nil && r.job.Failures.HasLostProcess() {
		r.client.RelayRevocation(id)
	}
}

// BeginComm readies the rank for the messages of a communicator that it is about to join in
// making, and returns the id that it will have if the rank leads it. EndComm must follow.
func (r *Rank) BeginComm() (proposal pml.Context, err error) {
	proposal, err = r.IDs.Reserve(r.World())
	if err == nil {
		r.box.PostUserMessage(r.box.Matcher.Expect)
	}
	return proposal, err
}

// EndComm creates the matching state for g, which is nil if the rank has got no communicator.
func (r *Rank) EndComm(proposal pml.Context, g *Group) {
	if g == nil || g.ID != proposal {
		r.IDs.Release(proposal)
	}
	r.box.PostUserMessage(func() {
		if g == nil {
			r.box.Matcher.Open(pml.World)
			return
		}
		r.box.Matcher.Open(g.ID)
		r.attach(g)
		r.nodes.failBlocked() // a revocation may have come before the rank knew the id
	})
}

func (r *Rank) attach(g *Group) { r.box.Matcher.Attach(g.failed, &g.revoked) }

// FreeComm drops the matching state for g. The caller holds the token.
func (r *Rank) FreeComm(g *Group) {
	r.box.Drain()
	r.box.Matcher.Free(g.ID)
	if g.ID != pml.World && g.Members.World(0) == r.World() {
		r.IDs.Release(g.ID)
	}
}

// AckFailed is g.Failed. It lets receives from AnySource on g wait in spite of those failures, and
// records that the program knows of them.
func (r *Rank) AckFailed(g *Group) []int {
	return g.failedIn(r.acknowledge(g, ranks.Set{}, &g.acknowledged))
}

// AckLeftOut is AckFailed after a Shrink of g. It records only the failures that shrunk leaves out.
func (r *Rank) AckLeftOut(g, shrunk *Group) { r.acknowledge(g, shrunk.Members, &shrunk.leftOut) }

func (r *Rank) acknowledge(g *Group, kept ranks.Set, cursor *ft.Cursor) *pml.Failures {
	failures := r.job.Failures.Known()
	if failures != nil {
		r.box.Ask(func() {
			r.box.Matcher.Learn(failures)
			r.box.Matcher.Acknowledge(g.ID, failures.Len())
		})
		r.job.Failures.Acknowledge(g.failed.In(failures), kept, cursor)
	}
	return failures
}
