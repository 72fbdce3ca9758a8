package rdma

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/memory"
)

// A region is memory that is pinned and registered, until its last user releases it.
// None outlasts the call that was given its memory, or else its window, so Go cannot reuse that.
type region struct {
	Region
	bytes  []byte
	pinner runtime.Pinner
	users  atomic.Int32
}

var freeRegions = sync.Pool{New: func() any { return new(region) }}

func (m *Module) register(b []byte, use Use) (*region, error) {
	r := freeRegions.Get().(*region)
	r.bytes = b
	r.pinner.Pin(&b[0])
	var err error
	r.Region, err = m.port.Register(b, use)
	if err != nil {
		r.free()
		return nil, err
	}
	r.users.Store(1)
	return r, nil
}

// acquire returns a region with b in it, for one segment of a stream or transfer. If it
// returns nil, the bytes must go through the buffers.
func (m *Module) acquire(b []byte, use Use) *region {
	// An offer must be void once its peer is given up, and a window's key would still hold.
	if use != Offered || m.described.BreakRevokes {
		if r := m.exposed.share(b); r != nil {
			return r
		}
	}
	if wantingRoom.Load() > 0 {
		return nil
	}
	r, err := m.register(b, use)
	if err != nil {
		m.warn(&copyingNotice, "copies large messages that it cannot register", err)
	}
	return r
}

// release does nothing to a nil region.
func (r *region) release() error {
	if r == nil || r.users.Add(-1) > 0 {
		return nil
	}
	defer r.free()
	if r.Closer == nil {
		return nil
	}
	return r.Closer.Close()
}

func (r *region) free() {
	r.pinner.Unpin()
	r.Region, r.bytes = Region{}, nil
	freeRegions.Put(r)
}

// start returns the address of the first byte.
func (r *region) start() uintptr { return memory.Address(r.bytes) }

// span returns that of b, which lies in the region.
func (r *region) span(b []byte) Span { return Span{b, r.Key} }

// remote returns what a peer calls b, which lies in the region.
func (r *region) remote(b []byte) Remote { return r.Remote.add(int(memory.Address(b) - r.start())) }
