package hang

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
)

// abandonment names a rank whose body is in a blocking call that no context can end, and
// that needs a rank which has returned. If there is none, it returns "".
//
// A request is no such call, as any goroutine may cancel it. Nor is a receive from
// AnySource, for which the rank itself may send.
func (r *report) abandonment() string {
	if len(r.Outside) > 0 || slices.ContainsFunc(r.Parked, func(p actors.Parked) bool { return p.Body && p.Mortal }) {
		return "" // that rank may yet bring the others out of their calls, by Revoke
	}
	revocable := r.revocable()
	for _, part := range r.parts {
		deserters := make(map[pml.Context]int) // of the meetings in this process
		for _, p := range part.Parked {
			if !p.Body {
				continue
			}
			for _, w := range p.Waits {
				peer := w.Peer
				if peer == actors.Neighbours {
					if _, known := deserters[w.Comm]; !known {
						deserters[w.Comm] = r.firstMember(w.Comm, part.Returned)
					}
					peer = deserters[w.Comm]
				}
				if w.Call == p.Call && !revocable[w.Comm] && (has(r.Returned, peer) || has(r.Failed, peer)) {
					return r.waitsFor(p.Rank, w, peer)
				}
			}
		}
	}
	return ""
}

// revocable returns the communicators that have a collective which can be cancelled. That
// would end every call on them.
func (r *report) revocable() map[pml.Context]bool {
	comms := make(map[pml.Context]bool)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			if w.Collective.Sequence > 0 && (p.Mortal || p.Background) {
				comms[w.Comm] = true
			}
		}
	}
	return comms
}

// firstMember returns one of some ranks, which are in rising order, that is in comm, or -1.
func (r *report) firstMember(comm pml.Context, ranks []int) int {
	return append(r.membersOf(comm, func(rank int) bool { return has(ranks, rank) }), -1)[0]
}

// disagreement names two ranks that are in one collective with different calls or
// arguments, or returns "".
func (r *report) disagreement() string {
	type entrant struct {
		rank int
		actors.Wait
	}
	first := make(map[instance]entrant)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			other, known := first[instanceOf(w)]
			switch {
			case !isCollective(w):
			case !known:
				first[instanceOf(w)] = entrant{p.Rank, w}
			case other.Call != w.Call || other.Collective != w.Collective:
				return difference(other.rank, other.Call, p.Rank, w.Call)
			}
		}
	}
	// A rank that had only to send has left the collective, but its message tells.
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
