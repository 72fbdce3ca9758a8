package osc

import "github.com/mpigo/mpigo/actors/pml"

// A simulated job has all its ranks in one process. Its engine serves their parts, and each rank has a
// Window of its own in which no part is direct. So every operation is a frame, on a link between two ranks.

// A simulatedOrigin is what such a window has beyond others.
type simulatedOrigin struct {
	served    *Window
	connect   func(world int) *Link
	unordered bool          // a put is in no order with other operations, as over RDMA
	links     map[int]*Link // by rank in the window
}

// NewLink returns one over wire that is not the link to a process.
func (e *Engine) NewLink(wire *pml.Link, credit int64) *Link {
	l := new(Link)
	l.init(e, wire, credit)
	return l
}

// Lengths returns the parts of w as a process has them that can address none.
func (w *Window) Lengths() []Part {
	parts := make([]Part, len(w.Parts))
	for rank := range parts {
		parts[rank].Len = w.Parts[rank].Len
	}
	return parts
}

// SeenFromAfar returns w with the result of Lengths for its parts. Connect returns the link to a rank of the
// world. The rank's goroutines must take turns.
func (w *Window) SeenFromAfar(lengths []Part, unordered bool, connect func(world int) *Link) *Window {
	return &Window{
		ID: w.ID, Members: w.Members, ElementSize: w.ElementSize, Parts: lengths, engine: w.engine,
		origin: &simulatedOrigin{w, connect, unordered, make(map[int]*Link)},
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

// simulatedLink enters a rank among the peers when it is first reached.
func (w *Window) simulatedLink(rank int) *Link {
	l := w.origin.links[rank]
	if l == nil {
		l = w.origin.connect(w.Members.World(rank))
		w.origin.links[rank], w.Peers = l, append(w.Peers, rank)
	}
	return l
}

// putUnordered is TryPut by a stream.
func (r Remote) putUnordered(src []byte) (sent bool, err error) {
	t, err := r.origin.beginDetached(src, len(src))
	if t != nil {
		r.stream(t, t.payload)
	}
	return t != nil, err
}
