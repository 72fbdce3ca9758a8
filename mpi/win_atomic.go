package mpi

import (
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
)

// Accumulate combines each element of src with one of a rank's part, from an offset on. Like [Win.Put],
// it returns when src may be reused. The operator must be a built-in one.
//
// Accumulate, FetchAndOp, Swap and CompareAndSwap are atomic for each element against each other.
// Those that one goroutine makes on one element take effect in their order.
//
// That holds whichever transports and operators reach the element, but not between two windows over one
// slice.
//
// An element of 4 or 8 bytes is updated by one atomic instruction. That is the fastest way for single
// updates, but a long Accumulate takes some nanoseconds for each element, so use [Reduce] to sum whole
// arrays. Any other element is updated under a spin lock of its part. A process that is stopped within
// such an update delays the others until it continues or is lost. If it is killed there, the update is
// undone.
func (w *Win[T]) Accumulate(src []T, rank, offset int, op Op[T]) error {
	return w.handle().do("Accumulate", func(win *comm.Win) error {
		return win.Accumulate(w.ctx, memory.Bytes(src), len(src), rank, offset, osc.NewOp(op.code(), w.number))
	})
}

// FetchAndOp is [Win.Accumulate] for one element, and returns what that was before. It has
// taken effect by then. To read an element atomically, add 0 to it.
func (w *Win[T]) FetchAndOp(v T, rank, offset int, op Op[T]) (old T, err error) {
	return w.fetch(op, 0, v, v, rank, offset)
}

// Swap replaces an element of a rank's part with v, and returns what it was. It is atomic, as
// [Win.Accumulate] says. The element may have up to 2 KiB.
func (w *Win[T]) Swap(v T, rank, offset int) (old T, err error) {
	return w.fetch(nil, osc.Replace, v, v, rank, offset)
}

// CompareAndSwap is [Win.Swap], but replaces the element only if it is want. It compares bits, so a NaN
// equals itself and -0 differs from +0. It ignores a struct's padding and blank fields.
func (w *Win[T]) CompareAndSwap(want, v T, rank, offset int) (old T, err error) {
	return w.fetch(nil, osc.CompareAndSwap, want, v, rank, offset)
}

// fetch makes the update of op or, if that is nil, of code. It passes short elements in registers.
func (w *Win[T]) fetch(op Op[T], code kernels.Op, want, v T, rank, offset int) (old T, err error) {
	if op != nil {
		code = op().code
	}
	if memory.Size[T]() > 8 {
		err = w.handle().fetch(code, memory.Of(&want), memory.Of(&v), memory.Of(&old), rank, offset)
		return old, err
	}
	word, err := w.handle().fetchWord(code, memory.Cast[uint64](want), memory.Cast[uint64](v), rank, offset)
	return memory.Cast[T](word), err
}

// code returns 0 for nil.
func (op Op[T]) code() kernels.Op {
	if op == nil {
		return 0
	}
	return op().code
}
