package actors

import (
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// A revocationWatch is a function that waits for the revocation of a communicator.
type revocationWatch struct {
	id      pml.Context
	revoked func(cause error)
}

// WatchRevocation calls revoked once the rank learns that g is revoked, or now if it knows, unless
// stop comes first. The function is called with the token, and must not block.
func (r *Rank) WatchRevocation(g *Group, revoked func(cause error)) (stop func()) {
	w := &revocationWatch{g.ID, revoked}
	r.Lock()
	defer r.Unlock()
	r.box.Drain() // g learns of an early revocation only when it is attached
	r.watches = append(r.watches, w)
	if cause := g.Revocation(); cause != nil {
		r.tellWatches(g.ID, cause)
	}
	return func() {
		r.Lock()
		defer r.Unlock()
		r.watches = slices.DeleteFunc(r.watches, func(other *revocationWatch) bool { return other == w })
	}
}

// tellWatches calls and removes those of a communicator. The caller holds the token.
func (r *Rank) tellWatches(id pml.Context, cause error) {
	r.watches = slices.DeleteFunc(r.watches, func(w *revocationWatch) bool {
		if w.id == id {
			w.revoked(cause)
		}
		return w.id == id
	})
}
