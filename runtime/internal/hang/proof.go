package hang

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
)

// waitForEndedRank names a rank whose body is in a blocking call that no context can end, and that
// needs a rank which has returned or failed. If there is none, it returns "".
//
// Waiting for a request does not count, as any goroutine may cancel the request. Nor does a
// receive from AnySource, which the rank itself may satisfy.
func (r *report) waitForEndedRank() string {
	if len(r.Outside) > 0 || slices.ContainsFunc(r.Parked, bodyMayGoOn) {
		return "" // that rank may yet bring the others out of their calls, by Revoke
	}
	revocable := r.revocable()
	for _, part := range r.parts {
		returned := make(map[pml.Context]int) // by communicator: a member in this process that has returned, or -1
		for _, p := range part.Parked {
			if !p.Body {
				continue
			}
			for _, w := range p.Waits {
				peer := w.Peer
				if peer == actors.SameProcess {
					if _, known := returned[w.Comm]; !known {
						returned[w.Comm] = r.firstMember(w.Comm, part.Returned)
					}
					peer = returned[w.Comm]
				}
				if w.Call == p.Call && !revocable[w.Comm] && (has(r.Returned, peer) || has(r.Failed, peer)) {
					return r.waitsFor(p.Rank, w, peer)
				}
			}
		}
	}
	return ""
}

// bodyMayGoOn reports whether p is a call of a rank's body that can end without another rank.
func bodyMayGoOn(p actors.Parked) bool {
	return p.Body && (p.Cancellable || slices.ContainsFunc(p.Waits, isGoroutine))
}

// revocable returns the communicators that have a collective which can be cancelled. Cancelling it
// would end every call on the communicator.
func (r *report) revocable() map[pml.Context]bool {
	comms := make(map[pml.Context]bool)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			if w.Collective.Sequence > 0 && (p.Cancellable || collectives.Name(w.Collective.Digest)&collectives.Nonblocking != 0) {
				comms[w.Comm] = true
			}
		}
	}
	return comms
}

// firstMember returns the first member of comm that is in ranks, or -1. ranks must be sorted.
func (r *report) firstMember(comm pml.Context, ranks []int) int {
	return append(r.membersOf(comm, func(rank int) bool { return has(ranks, rank) }), -1)[0]
}

// collectiveMismatch names two ranks that are in one collective with different calls or arguments,
// or returns "".
func (r *report) collectiveMismatch() string {
	type participant struct {
		rank int
		actors.Wait
	}
	first := make(map[instance]participant)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			other, known := first[instanceOf(w)]
			switch {
			case !isCollective(w):
			case !known:
				first[instanceOf(w)] = participant{p.Rank, w}
			case other.Call != w.Call || other.Collective != w.Collective:
				return difference(other.rank, other.Call, p.Rank, w.Call)
			}
		}
	}
	// A rank that only had to send has left the collective, but its message carries its signature.
	for _, u := range r.Unreceived {
		other, known := first[instance{u.Comm.ID(), u.Tag}]
		if known && u.Comm.IsCollective() && u.Source >= 0 && u.Signature != other.Collective.Digest {
			return difference(u.Source, collectives.Name(u.Signature).String(), other.rank, other.Call)
		}
	}
	return ""
}

func difference(rank int, call string, otherRank int, otherCall string) string {
	if call != otherCall {
		return fmt.Sprintf("rank %d called %s where rank %d called %s", rank, call, otherRank, otherCall)
	}
	return fmt.Sprintf("ranks %d and %d called %s with different types, lengths, roots or operators", rank, otherRank, call)
}
