package mpi

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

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
type Win[T any] struct {
	end    *winEnd
	ctx    context.Context // or nil
	number reflect.Kind    // of T, for its operators
}

// A winEnd is what a rank's handles on one window share.
type winEnd struct {
	comm *comm.Comm
	win  atomic.Pointer[comm.Win] // nil once it is freed, so that a handle keeps no memory
}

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
	return &Win[T]{end, c.ctx, t.Number}, nil
}

func checkWinElement(t *datatype.Type) error {
	if t.Form == datatype.Raw {
		return nil
	}
	return fmt.Errorf("%w: %s, so it cannot be the element of a window", ErrType, holdsPointers(t))
}

var errNilWin = fmt.Errorf("%w: the window is nil", ErrComm)

func (w *Win[T]) exists() bool { return w != nil && w.end != nil }

// open returns nil if w is nil or freed.
func (w *Win[T]) open() *comm.Win {
	if w == nil || w.end == nil {
		return nil
	}
	return w.end.win.Load()
}

// closed says why open has returned nil.
func (w *Win[T]) closed() error {
	if !w.exists() {
		return errNilWin
	}
	return comm.ErrWinFreed
}

// comm returns the window's own communicator, for errors. It is nil if w is.
func (w *Win[T]) comm() *Comm {
	if !w.exists() {
		return nil
	}
	return &Comm{comm: w.end.comm, ctx: w.ctx}
}

func (w *Win[T]) wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	return w.comm().wrap(call, err)
}

// WithContext returns the same window, whose calls honour ctx as well.
//
// When ctx ends, a wait for a lock or a flush returns ctx's error, and the window stays usable. An
// operation that has started finishes, and Unlock always unlocks. Cancelling Fence revokes the window.
func (w *Win[T]) WithContext(ctx context.Context) *Win[T] {
	if !w.exists() {
		return w
	}
	return &Win[T]{w.end, w.comm().WithContext(ctx).ctx, w.number}
}

// Local returns the caller's own part.
func (w *Win[T]) Local() []T { return w.Shared(w.comm().Rank()) }

// Shared returns the part of a rank, or nil if the caller cannot address it. It can address those in
// its process and, after [AllocWin], those in the processes that it reaches by shared memory.
func (w *Win[T]) Shared(rank int) []T {
	win := w.open()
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
	win := w.open()
	if win == nil {
		return 0
	}
	_, length, _ := win.Part(rank)
	return length
}

// Free completes all operations and ends the window. It is a collective. A slice of AllocWin's memory
// that is kept does no harm, but its contents are lost.
//
// Free ends the caller's use of the window even if it fails. The other ranks can then reach the
// caller's part until each has called Free, failed or returned. It does nothing if w is nil.
func (w *Win[T]) Free() error {
	if !w.exists() {
		return nil
	}
	win := w.end.win.Swap(nil)
	if win == nil {
		return w.wrap("Free", w.closed())
	}
	return w.wrap("Free", win.Free(w.ctx))
}
