package actors

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
)

// Windows holds a rank's ends of windows, so that its waits for their locks can be ended. The token guards it.
type Windows map[pml.Context]*osc.Member

// Add enters one.
func (ws *Windows) Add(m *osc.Member) {
	if *ws == nil {
		*ws = make(Windows)
	}
	(*ws)[m.ID] = m
}

// list returns them in a fixed order, so that a simulation repeats itself.
func (ws Windows) list() []*osc.Member {
	if len(ws) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(ws), func(a, b *osc.Member) int { return cmp.Compare(a.ID, b.ID) })
}

func (ws Windows) revoke(id pml.Context, cause error) {
	if m := ws[id]; m != nil {
		m.Interrupt(cause)
	}
}

func (ws Windows) interrupt(cause error) {
	for _, m := range ws.list() {
		m.Interrupt(cause)
	}
}

// fail gives up the locks of a rank whose failure is on record.
func (ws Windows) fail() {
	for _, m := range ws.list() {
		m.Fail(ErrEnded)
	}
}
