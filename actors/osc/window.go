package osc

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A Window is what the members of one in a process share. One of them sets it up before any rank
// of the job uses it. Then nothing changes but the memory and the locks.
type Window struct {
	ID          pml.Context
	Members     ranks.Set
	ElementSize int
	Parts       []Part // by rank in the window
	// Peers has a member in each process whose parts are not direct. In a simulation it has those that may need a flush.
	Peers []int

	engine    *Engine
	mask      []byte                      // of the bits of an element that are not padding
	shared    bool                        // other processes address some of the memory
	addresses [][]extension.RemoteAddress // by rank, where RDMA reaches its part on every rail; or nil

	origin *simulatedOrigin // nil unless it is the result of ForSimulatedRank

	cleanups []func()
	released sync.Once
}

// A Part is one rank's memory in a window.
type Part struct {
	Bytes []byte // nil unless it is direct
	Len   int    // in elements
	guard *guard // nil unless it is direct
	lock  *lock  // nil unless the rank is in this process
}

// IsDirect reports whether this process can address the part.
func (p *Part) IsDirect() bool { return p.guard != nil }

// Holds reports whether the part has count elements from an offset on. The count is not negative.
func (p *Part) Holds(offset, count int) bool {
	return uint(offset) <= uint(p.Len) && count <= p.Len-offset
}

// At returns the address of a byte that a direct part is known to have.
func (p *Part) At(offset int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(p.Bytes)), offset)
}

// NewWindow returns one that has the id and the members of a communicator, and empty parts.
func (e *Engine) NewWindow(id pml.Context, members ranks.Set, element *datatype.Type) *Window {
	w := &Window{ID: id, Members: members, ElementSize: element.Size, Parts: make([]Part, members.Size()), engine: e}
	if element.Size <= MaxAtomic {
		w.mask = slices.Repeat([]byte{0xff}, element.Size)
		element.Padding().Clear(w.mask)
	}
	return w
}

// IsServed reports whether ranks of other processes reach the parts in this one by frames.
func (w *Window) IsServed() bool { return len(w.Peers) > 0 }

// SetOwn sets the part of a rank of this process. Its memory is nil if Map is to follow.
func (w *Window) SetOwn(rank int, memory []byte, length int) {
	w.Parts[rank] = Part{Bytes: memory, Len: length, guard: new(guard), lock: newLock()}
}

// Footprint returns the bytes of allocated memory that a part takes, with its guard.
func (w *Window) Footprint(rank int) int {
	return w.guardSize() + wholeLines(w.Parts[rank].Len*w.ElementSize)
}

// Map puts a part at the start of allocated memory, and returns the rest of that.
func (w *Window) Map(rank int, memory []byte) (rest []byte) {
	p := &w.Parts[rank]
	size := p.Len * w.ElementSize
	p.guard, p.Bytes = guardAt(memory), memory[w.guardSize():][:size:size]
	if p.lock == nil {
		w.shared = true
	}
	return memory[w.Footprint(rank):]
}

// SetAddresses gives a part the addresses at which its process has exposed it. They are used if every rail to there takes one.
func (w *Window) SetAddresses(rank int, addresses []extension.RemoteAddress) {
	lacks := func(rail pml.Rail) bool {
		endpoint, can := rail.Endpoint.(extension.RDMAEndpoint)
		return !can || addressFor(endpoint, addresses) == nil
	}
	if slices.ContainsFunc(w.link(rank).origin.wire.Route.All, lacks) {
		return
	}
	if w.addresses == nil {
		w.addresses = make([][]extension.RemoteAddress, len(w.Parts))
	}
	w.addresses[rank] = addresses
}

func addressFor(endpoint extension.RDMAEndpoint, addresses []extension.RemoteAddress) *extension.RemoteAddress {
	for i := range addresses {
		if addresses[i].Module == endpoint.PeerModule() {
			return &addresses[i]
		}
	}
	return nil
}

// link returns the one to the process of a member that is not in this one.
func (w *Window) link(rank int) *Link {
	if w.origin != nil {
		return w.simulatedLink(rank)
	}
	return &w.engine.links[w.engine.owners[w.Members.World(rank)]]
}

// Defer has Release call cleanup. The last goes first.
func (w *Window) Defer(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

// Release gives up the window, which no rank of any process uses any more. Every call returns after that.
func (w *Window) Release() {
	w.released.Do(func() {
		for _, cleanup := range slices.Backward(w.cleanups) {
			cleanup()
		}
		w.engine.forget(w)
	})
}
