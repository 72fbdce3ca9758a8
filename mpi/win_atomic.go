package mpi

import (
	"reflect"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/memory"
)

// Accumulate combines each element of src with one of a rank's part, from an offset on. Like [Win.Put],
// it returns when src may be reused. The operator must be a built-in one.
//
// Accumulate, FetchAndOp, Swap and CompareAndSwap are atomic for each element against each other.
// Those that one goroutine makes on one element take effect in their order.
func (w *Win[T]) Accumulate(src []T, rank, offset int, op Op[T]) error {
	win := w.open()
	if win == nil {
		return w.wrap("Accumulate", w.closed())
	}
	return w.wrap("Accumulate", win.Accumulate(w.ctx, memory.Bytes(src), len(src), rank, offset, op.update(w.number)))
}

// FetchAndOp is [Win.Accumulate] for one element, and returns what that was before. It has
// taken effect by then. To read an element atomically, add 0 to it.
func (w *Win[T]) FetchAndOp(v T, rank, offset int, op Op[T]) (old T, err error) {
	win := w.open()
	if win == nil {
		return old, w.wrap("FetchAndOp", w.closed())
	}
	err = win.Fetch(w.ctx, "FetchAndOp", &comm.Fetch{Op: op.update(w.number), Operand: memory.Of(&v), Old: memory.Of(&old), Rank: rank, Offset: offset})
	return old, w.wrap("FetchAndOp", err)
}

// Swap replaces an element of a rank's part with v, and returns what it was. It is atomic, as
// [Win.Accumulate] says. The element may have up to 2 KiB.
func (w *Win[T]) Swap(v T, rank, offset int) (old T, err error) {
	win := w.open()
	if win == nil {
		return old, w.wrap("Swap", w.closed())
	}
	err = win.Fetch(w.ctx, "Swap", &comm.Fetch{Op: osc.Replace, Operand: memory.Of(&v), Old: memory.Of(&old), Rank: rank, Offset: offset})
	return old, w.wrap("Swap", err)
}

// CompareAndSwap is [Win.Swap], but replaces the element only if it is want. It compares bits, so a NaN
// equals itself and -0 differs from +0. It ignores the padding of a struct.
func (w *Win[T]) CompareAndSwap(want, v T, rank, offset int) (old T, err error) {
	win, operands := w.open(), [...]T{want, v}
	if win == nil {
		return old, w.wrap("CompareAndSwap", w.closed())
	}
	err = win.Fetch(w.ctx, "CompareAndSwap",
		&comm.Fetch{Op: osc.CompareAndSwap, Operand: memory.Of(&operands), Old: memory.Of(&old), Rank: rank, Offset: offset})
	return old, w.wrap("CompareAndSwap", err)
}

// update returns op as an update of numbers of a kind. That is the zero osc.Op unless op is built in.
func (op Op[T]) update(number reflect.Kind) osc.Op {
	if op == nil {
		return osc.Op{}
	}
	return osc.Combine(op().code, number)
}
