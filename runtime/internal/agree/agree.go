// Package agree lets the survivors of a communicator reach one decision, however
// many ranks and processes fail meanwhile. It is a state machine without I/O.
//
// A process casts one ballot, once each of its members has voted or ended. The
// first live process of the job is the arbiter:
//
//	member                 arbiter
//	Open            ->              for its first vote
//	                <-     Call     to every process with members
//	Ballot          ->
//	                <-     Verdict  once all live ones have cast theirs
//
// When the arbiter dies, every process stops listening to it, hands the next the
// last verdict of each communicator, and opens its undecided polls again. That one
// decides nothing until it has heard from all, so a verdict that any survivor has
// seen stands. This needs a process that counts as dead to be dead, or at least
// to learn of no later death.
//
// The package is part of the engine and carries no promise of compatibility.
package agree

import "github.com/mpigo/mpigo/actors/pml"

// A Key names a poll. The polls of a communicator are numbered in their order.
type Key struct {
	Comm     pml.Context
	Sequence int
}

// A Tally is a vote, or any number of votes together.
type Tally struct {
	Key
	Calls    uint8       // a bit for each kind that was made
	Dissent  bool        // some voter has said no
	Voters   []int32     // their ranks in the communicator, in rising order in a verdict
	Lowest   int32       // of those
	Proposal pml.Context // of the lowest

	// These are ranks of the world, as far as the processes know. A verdict has each once.
	Failed       []int
	Acknowledged []int // in rising order in a verdict
}

func (t *Tally) add(u *Tally) {
	if len(u.Voters) > 0 && (len(t.Voters) == 0 || u.Lowest < t.Lowest) {
		t.Lowest, t.Proposal = u.Lowest, u.Proposal
	}
	t.Calls, t.Dissent, t.Voters = t.Calls|u.Calls, t.Dissent || u.Dissent, append(t.Voters, u.Voters...)
	t.Failed, t.Acknowledged = append(t.Failed, u.Failed...), append(t.Acknowledged, u.Acknowledged...)
}

// A Motion is a poll with those who are entitled to vote.
type Motion struct {
	Key
	Size    int
	Members []int32 // as in ranks.Set
}

func (m *Motion) world(rank int) int {
	if m.Members == nil {
		return rank
	}
	return int(m.Members[rank])
}

// A Note passes between two machines. It has one field set.
type Note struct {
	Open, Call      *Motion
	Ballot, Verdict *Tally
	Handover        *Handover
}

// A Handover is what a process knows of the decisions of earlier arbiters.
type Handover struct{ Verdicts []*Tally }
