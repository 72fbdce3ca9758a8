package osc

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/internal/fault"
)

const cacheLine = 64

// A guard is the spin lock under which the elements of a part are updated, if the processor has no
// atomic instruction for them. It lies in the same memory as they do. It holds 0, or one more
// than the index of the process that has taken it, so that another can take it from a dead one.
// All accesses to it are sequentially consistent, so an update under it is ordered as an atomic instruction is.
type guard struct{ holder atomic.Uint32 }

func guardAt(memory []byte) *guard { return (*guard)(unsafe.Pointer(&memory[0])) }

// take fails only if the job ends while another process holds g.
func (g *guard) take(w *Window) error {
	const loadsPerYield = 128
	e := w.engine
	own := uint32(e.process) + 1
	for loads := 1; ; loads++ {
		holder := g.holder.Load()
		free := holder == 0
		if !free && loads%loadsPerYield == 0 {
			e.host.Yield()
			if holder != own && (e.host.IsAborted() || e.closed.Load()) {
				return fault.ErrAborted
			}
			free = holder != own && e.host.IsDead(int(holder-1))
		}
		if free && g.holder.CompareAndSwap(holder, own) {
			w.order()
			return nil
		}
	}
}

func (g *guard) release(w *Window) {
	w.order()
	g.holder.Store(0)
}
