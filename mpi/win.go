package mpi

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Win is one rank's handle on a window: a slice on each rank of a communicator, which every
// rank can read and write without the help of its owner. Ranks have the numbers that they have in
// that communicator, offsets count elements, and a call on [ProcNull] does nothing.
//
// Any operation is allowed at any time. But as with variables that goroutines share, a write and
// another access to the same element must be put in order, unless both are atomic: by [Win.Fence], by
// a lock, or by [Win.Flush] and then a message or an atomic operation.
//
// A window honours the context of the communicator that it is made on, and is revoked along with
// that. It is not freed along with it.
type Win[T any] winHandle

// NewWin returns a window in which the caller's part is buf. The lengths may differ from rank to
// rank. T must hold no pointers. It is a collective.
func NewWin[T any](c *Comm, buf []T) (*Win[T], error) {
	return makeWin[T](c, collectives.NewWin, comm.Offer{Memory: memory.Bytes(buf), Len: len(buf)})
}

// AllocWin is [NewWin] with n new elements that are zero. The ranks of a host can all address them,
// even from other processes, which makes their operations as fast as within one. If some host
// lacks the memory, all ranks get an error, and c stays usable.
func AllocWin[T any](c *Comm, n int) (*Win[T], error) {
	return makeWin[T](c, collectives.AllocWin, comm.Offer{Len: n})
}

func makeWin[T any](c *Comm, name collectives.Name, own comm.Offer) (*Win[T], error) {
	t := datatype.For[T]()
	if err := cmp.Or(c.usable(), checkWinElement(t)); err != nil {
		return nil, c.wrap(name.String(), err)
	}
	win, err := c.comm.NewWin(c.ctx, name, t, own)
	if err != nil {
		return nil, c.wrap(name.String(), err)
	}
	end := &winEnd{comm: win.Comm}
	end.win.Store(win)
	return &Win[T]{end, c.ctx, t.Size, t.Number}, nil
}

func checkWinElement(t *datatype.Type) error {
	if t.Form == datatype.Raw {
		return nil
	}
	return fmt.Errorf("%w: %s, so it cannot be the element of a window", ErrType, t.HoldsPointers())
}

// WithContext returns the same window, whose calls honour ctx as well.
//
// When ctx ends, a wait for a lock or a flush returns ctx's error, and the window stays usable. An
// operation that has started finishes, and Unlock always unlocks. Cancelling Fence revokes the window.
func (w *Win[T]) WithContext(ctx context.Context) *Win[T] {
	if !w.handle().exists() {
		return w
	}
	twin := *w
	twin.ctx = w.handle().comm().WithContext(ctx).ctx
	return &twin
}

// Local returns the caller's own part.
func (w *Win[T]) Local() []T { return w.Shared(w.handle().comm().Rank()) }

// Shared returns the part of a rank, or nil if the caller cannot address it. It can address those in
// its process and, after [AllocWin], those in the processes that it reaches by shared memory.
func (w *Win[T]) Shared(rank int) []T {
	win := w.handle().open()
	if win == nil {
		return nil
	}
	bytes, length, direct := win.Part(rank)
	switch {
	case !direct:
		return nil
	case len(bytes) == 0:
		return make([]T, length) // which takes no memory
	}
	return memory.Elements[T](bytes)
}

// Len returns the number of elements in the part of a rank, or 0 if the window has no such rank.
func (w *Win[T]) Len(rank int) int {
	win := w.handle().open()
	if win == nil {
		return 0
	}
	_, length, _ := win.Part(rank)
	return length
}

// Free completes all operations and ends the window. It is a collective, so do not defer it: a rank
// that fails would wait there for the others. The end of the job frees what is left. A slice of
// AllocWin's memory that is kept does no harm, but its contents are lost.
//
// Free ends the caller's use of the window even if it fails. The other ranks can then reach the
// caller's part until each has called Free, failed or returned. It does nothing if w is nil.
func (w *Win[T]) Free() error {
	h := w.handle()
	if !h.exists() {
		return nil
	}
	if err := h.end.comm.CheckCaller(); err != nil {
		return h.wrap("Free", err)
	}
	win := h.end.win.Swap(nil)
	if win == nil {
		return h.wrap("Free", h.closed())
	}
	return h.wrap("Free", win.Free(h.ctx))
}
