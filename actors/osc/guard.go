package osc

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

const cacheLine = 64

// A guard is the spin lock under which the elements of a part are updated, if the processor has no
// atomic instruction for them. All accesses to holder are sequentially consistent, so such an update is
// ordered as an atomic instruction is.
//
// In shared memory it has a cache line, and room for a copy follows. A process may be killed at any instruction,
// so the holder saves the elements there before it changes them. Whoever takes the guard from a dead process puts them back.
type guard struct {
	holder atomic.Uint32 // 0, or one more than the index of the process
	saved  atomic.Uint32 // how many bytes; not 0 only while the copy is whole and the update may not be
	offset uint64        // of those in the part
}

func guardAt(memory []byte) *guard { return (*guard)(unsafe.Pointer(&memory[0])) }

// minGuarded is about how many bytes are updated at a time, which pays for taking the guard.
const minGuarded = 256

// maxGuarded returns the most bytes that are. It is 0 if the elements take no updates.
func (w *Window) maxGuarded() int {
	size := w.ElementSize
	if size == 0 || size > MaxAtomic {
		return 0
	}
	return max(minGuarded/size, 1) * size
}

// guardSize returns the bytes in front of an allocated part. That is aligned, so elements of 4 or 8 bytes are words.
func (w *Window) guardSize() int {
	if w.ElementSize == 4 || w.ElementSize == 8 {
		return cacheLine
	}
	return cacheLine + wholeLines(w.maxGuarded())
}

func wholeLines(size int) int { return (size + cacheLine - 1) &^ (cacheLine - 1) }

func (g *guard) savedCopy(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(g), cacheLine)), size)
}

// beginUpdate takes the guard of a part, for size bytes from an offset on, and returns those. It fails
// only if the job ends while another process holds the guard.
func (w *Window) beginUpdate(p *Part, offset, size int) ([]byte, error) {
	g, elements := p.guard, p.Bytes[offset:][:size]
	if err := g.take(w.engine); err != nil || !w.shared {
		return elements, err
	}
	w.order()
	if saved := int(g.saved.Load()); saved > 0 {
		copy(within(p.Bytes, g.offset, uint64(saved)), g.savedCopy(min(saved, w.maxGuarded())))
		g.saved.Store(0)
	}
	g.offset = uint64(offset)
	copy(g.savedCopy(size), elements)
	g.saved.Store(uint32(size))
	return elements, nil
}

func (w *Window) endUpdate(p *Part) {
	w.order()
	memory.Release(&p.guard.saved, 0)
	p.guard.holder.Store(0)
}

func (g *guard) take(e *Engine) error {
	const loadsPerAttempt = 128
	own := uint32(e.process) + 1
	for loads := 1; ; loads++ {
		holder := g.holder.Load()
		free := holder == 0
		if !free && loads%loadsPerAttempt == 0 {
			e.host.BackOff(loads / loadsPerAttempt)
			if holder != own && (e.host.IsAborted() || e.closed.Load()) {
				return fault.ErrAborted
			}
			free = holder != own && e.host.IsDead(int(holder-1))
		}
		if free && g.holder.CompareAndSwap(holder, own) {
			return nil
		}
	}
}
