package hang

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

// findHolders makes each wait for a lock one for a rank that holds it, which only the process of the lock's
// owner knows. Of several holders it takes one that has returned, as that will never unlock.
func (r *report) findHolders() {
	type name struct {
		window pml.Context
		owner  int
	}
	type holder struct {
		rank      int
		text      string
		exclusive bool
	}
	holders := make(map[name]holder, len(r.Locks))
	for _, l := range r.Locks {
		returned := slices.IndexFunc(l.Holders, func(rank int) bool { return has(r.Returned, rank) })
		holders[name{l.Window, l.Owner}] = holder{l.Holders[max(returned, 0)], describeHolders(l), l.Exclusive}
	}
	for _, p := range r.Parked {
		for i, w := range p.Waits {
			if h, known := holders[name{w.Comm, w.Owner}]; known && w.Mode == pml.Lock {
				p.Waits[i].Peer, p.Waits[i].Holders = h.rank, h.text
				if !h.exclusive && w.Call == "RLock" {
					p.Waits[i].Holders += ", behind a Lock"
				}
			}
		}
	}
}

func describeHolders(l osc.HeldLock) string {
	call := "RLock"
	if l.Exclusive {
		call = "Lock"
	}
	return fmt.Sprintf("held by %s with %s", ranks.Describe(l.Holders), call)
}

// describeOneSided is describeWait for a call on a window.
func describeOneSided(w actors.Wait, peer func(int) string) string {
	text := fmt.Sprintf("%s on %s in the window of %v", w.Call, peer(w.Owner), w.Comm)
	switch {
	case w.Holders != "":
		return text + ", " + w.Holders
	case w.Bytes > 0:
		return fmt.Sprintf("%s, %d bytes", text, w.Bytes)
	}
	return text
}
