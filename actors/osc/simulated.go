package osc

import (
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// A simulated job has all its ranks in one process. Its engine serves their parts, and each rank has a
// Window of its own in which no part is direct. So every operation is a frame, on a link between two ranks.

// A Network has the links between the ranks of a simulated job, which it names by their numbers in the
// world. It may give an idle link to another pair whenever a rank waits or asks for one, so nobody keeps such a link.
type Network interface {
	// OneSided returns the link from one rank to the windows of another.
	OneSided(origin, target int) *Link
	// FindOneSided is OneSided, but returns nil if the pair has no link now.
	FindOneSided(origin, target int) *Link
	// Searches reports whether a put is in no order with other operations, as over RDMA.
	Searches() bool
}

// A simulatedOrigin is what such a window has beyond others.
type simulatedOrigin struct {
	served  *Window
	network Network
	rank    int          // in the world
	isPeer  map[int]bool // for the window's Peers
	pruneAt int          // the number of those at which the flushed ones are dropped
}

// minPruned is the fewest peers that are worth a look for flushed ones.
const minPruned = 16

// NewLink returns one over wire that is not the link to a process.
func (e *Engine) NewLink(wire *pml.Link, credit int64) *Link {
	l := new(Link)
	l.init(e, wire, credit)
	return l
}

// IsIdle reports whether l, as an origin, has no operation and no claim under way.
func (l *Link) IsIdle() bool { return !l.origin.unsettled.Load() && l.locker.isIdle() }

// Lengths returns the parts of w as a process has them that can address none.
func (w *Window) Lengths() []Part {
	parts := make([]Part, len(w.Parts))
	for rank := range parts {
		parts[rank].Len = w.Parts[rank].Len
	}
	return parts
}

// ForSimulatedRank returns the window of a rank of the world: w with the result of Lengths for its parts.
// The rank's goroutines must take turns.
func (w *Window) ForSimulatedRank(rank int, lengths []Part, network Network) *Window {
	return &Window{
		ID: w.ID, Members: w.Members, ElementSize: w.ElementSize, Parts: lengths, engine: w.engine,
		origin: &simulatedOrigin{served: w, network: network, rank: rank, isPeer: make(map[int]bool)},
	}
}

// served returns the window that has the memory and the locks.
func (w *Window) served() *Window {
	if w.origin != nil {
		return w.origin.served
	}
	return w
}

// Memory returns the part of a rank in the window that the engine serves.
func (w *Window) Memory(rank int) *Part { return &w.served().Parts[rank] }

// simulatedLink also enters the rank among the peers.
func (w *Window) simulatedLink(rank int) *Link {
	o := w.origin
	if !o.isPeer[rank] {
		if len(w.Peers) >= o.pruneAt {
			w.prunePeers()
		}
		o.isPeer[rank], w.Peers = true, append(w.Peers, rank)
	}
	return o.network.OneSided(o.rank, w.Members.World(rank))
}

// prunePeers drops those that need no flush. It makes a new slice, as another goroutine may be flushing the old one.
func (w *Window) prunePeers() {
	o := w.origin
	w.Peers = slices.DeleteFunc(slices.Clone(w.Peers), w.IsFlushed)
	o.pruneAt = max(2*len(w.Peers), minPruned)
	clear(o.isPeer)
	for _, peer := range w.Peers {
		o.isPeer[peer] = true
	}
}

// isFlushed needs no link of its own, since a pair loses its link only when that is idle.
func (o *simulatedOrigin) isFlushed(target int) bool {
	l := o.network.FindOneSided(o.rank, target)
	return l == nil || !l.origin.unsettled.Load()
}

// putUnordered is TryPut by a stream.
func (r Remote) putUnordered(src []byte) (sent bool, err error) {
	t, err := r.origin().beginDetached(src, len(src))
	if t != nil {
		r.stream(t, t.payload)
	}
	return t != nil, err
}
