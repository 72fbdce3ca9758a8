package comm

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A Fetch is the arguments of FetchAndOp, Swap or CompareAndSwap. The call keeps no slice.
type Fetch struct {
	Op               osc.Op
	Want, Value, Old []byte
	Rank, Offset     int
}

var errOperator = fmt.Errorf("%w: op is not a built-in operator, and a window takes no other, as its owner's process applies it", fault.ErrArg)

// FetchWord is that of the window, for a part from PlainPart.
func (w *Win) FetchWord(element unsafe.Pointer, op osc.Op, want, v uint64) uint64 {
	old, changed := w.Window.FetchWord(element, op, want, v)
	if !changed {
		w.giveWay()
	}
	return old
}

// giveWay follows an update that has changed nothing. The caller is probably waiting for
// another rank to change the element, and that rank may need this core.
func (w *Win) giveWay() {
	if !w.actor.HasOwnCores() {
		w.actor.GiveWay()
	}
}

// Fetch makes one.
func (w *Win) Fetch(ctx context.Context, call string, f *Fetch) error {
	defer w.Comm.Span(call).End()
	size := len(f.Old)
	if !f.Op.IsValid() {
		return errOperator
	} else if size > osc.MaxAtomic {
		return fmt.Errorf("%w: an element has %d bytes, and atomic operations take at most %d; use Lock", fault.ErrType, size, osc.MaxAtomic)
	}
	part, err := w.reach(ctx, f.Rank, f.Offset, 1)
	switch {
	case part == nil:
		return err
	case part.IsDirect():
		changed, err := w.Window.Fetch(part, f.Offset*size, f.Op, f.Want, f.Value, f.Old)
		if !changed {
			w.giveWay()
		}
		return err
	}
	defer w.beginRead().end(f.Rank, f.Offset, f.Old)
	s := TakeScratch()
	defer s.Release()
	at, op, room := w.Window.Remote(f.Rank, f.Offset*size), f.Op, s.grow(3*size)
	old, operands := room[:size], room[size:]
	copy(operands, f.Want)
	copy(operands[size:], f.Value)
	err = w.await(call, f.Rank, old, func(req *pml.Request) { at.Fetch(op, operands, old, req) })
	if err == nil {
		copy(f.Old, old)
	}
	return err
}

// Accumulate combines count elements with those from an offset of a member's part on.
func (w *Win) Accumulate(ctx context.Context, src []byte, count, rank, offset int, op osc.Op) error {
	const call = "Accumulate"
	defer w.Comm.Span(call).End()
	if !op.IsValid() {
		return errOperator
	}
	part, err := w.reach(ctx, rank, offset, count)
	if part == nil {
		return err
	}
	use, err := w.Comm.UseBuffer(call, typemap.Contiguous(src), typemap.Buffer{})
	defer use.End()
	offset *= w.Window.ElementSize
	switch {
	case err != nil:
		return err
	case memory.Overlap(src, w.addressable(rank, offset, len(src))):
		return fmt.Errorf("%w: src shares memory with the elements of the window that the call updates", fault.ErrBuffer)
	case !part.IsDirect():
		return w.accumulateRemote(src, rank, offset, op)
	}
	return w.Window.Accumulate(part, offset, op, src)
}

// accumulateRemote sends whole elements, and waits for the earlier ones whenever it lacks credit.
func (w *Win) accumulateRemote(src []byte, rank, offset int, op osc.Op) error {
	for len(src) > 0 {
		at := w.Window.Remote(rank, offset)
		size := min(len(src), at.MaxWrite()-at.MaxWrite()%w.Window.ElementSize)
		sent, err := at.Accumulate(op, src[:size], true)
		if !sent && err == nil {
			err = w.flush(endless, "Accumulate", rank)
		}
		if !sent && err == nil {
			_, err = at.Accumulate(op, src[:size], false)
		}
		if err != nil {
			return err
		}
		src, offset = src[size:], offset+size
	}
	return nil
}
