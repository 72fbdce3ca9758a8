// Package agree lets the survivors of a communicator reach one decision, however
// many ranks and processes fail meanwhile. It is a state machine without I/O.
//
// Each agreement on a communicator is an instance. A process sends one ballot for an instance: the
// sum of its members' votes, once each of them has voted or ended. The first live process of the
// job is the coordinator:
//
//	process      coordinator
//	Open     ->               on the process's first vote
//	         <-  Request      to every process with members
//	Ballot   ->
//	         <-  Decision     once every live one has sent its ballot
//
// When the coordinator dies, every process stops listening to it, sends the next coordinator the
// last decision of each communicator, and opens its undecided instances again. The new coordinator
// decides nothing until it has heard from every live process, so a decision that any survivor has
// seen stands. This assumes that a process which is marked failed is really dead, or at least
// learns of no later failure.
//
// A decision is needed for that only until every live process with members has it. So after a batch
// of decisions the coordinator has the processes forget them:
//
//	         <-  Sync         behind the decisions
//	Synced   ->
//	         <-  Forget       once every live one has answered
//
// The package is part of the engine and carries no promise of compatibility.
package agree

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A Key identifies an instance. The instances of a communicator are numbered in order, from 1.
// The decision of one with the number 0 is never forgotten, so a process may vote in it at any time.
type Key struct {
	Comm     pml.Context
	Sequence int
}

// A Tally is one vote or the sum of several. Ballots and decisions are tallies too.
type Tally struct {
	Key
	Calls    uint8       // a bit for each kind of call, such as Agree or Shrink, that a voter made
	Dissent  bool        // some voter has said no
	Voters   []int32     // ranks in the communicator; sorted in a decision
	Lowest   int32       // the lowest of Voters
	Proposal pml.Context // the context that the lowest voter proposes

	// The members, as ranks of the world, that are known to have failed, and those whose failure has been acknowledged. A
	// decision lists each rank once.
	Failed       []int
	Acknowledged []int // in rising order in a decision
}

func (t *Tally) add(u *Tally) {
	if len(u.Voters) > 0 && (len(t.Voters) == 0 || u.Lowest < t.Lowest) {
		t.Lowest, t.Proposal = u.Lowest, u.Proposal
	}
	t.Calls, t.Dissent, t.Voters = t.Calls|u.Calls, t.Dissent || u.Dissent, append(t.Voters, u.Voters...)
	t.Failed, t.Acknowledged = append(t.Failed, u.Failed...), append(t.Acknowledged, u.Acknowledged...)
}

// An Instance is one agreement, with the ranks that take part in it.
type Instance struct {
	Key
	Size    int
	Members []int32 // as in ranks.Set
	// Freeing marks one among the ranks for which the Free of a window has failed. It does not wait for a process where that has succeeded.
	Freeing bool
}

func (m *Instance) members() ranks.Set {
	if m.Members == nil {
		return ranks.First(m.Size)
	}
	return ranks.Of(m.Members)
}

func (m *Instance) world(rank int) int {
	if m.Members == nil {
		return rank
	}
	return int(m.Members[rank])
}

// A Message passes between two machines. Exactly one field is set.
type Message struct {
	Open, Request    *Instance
	Ballot, Decision *Tally
	Handover         *Handover
	Sync, Synced     bool
	Forget           []Key
}

// A Handover tells a new coordinator what a process knows of earlier coordinators' decisions.
type Handover struct{ Decisions []*Tally }
