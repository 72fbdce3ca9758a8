package comm

import (
	"context"

	"github.com/mpigo/mpigo/internal/memory"
)

// MarkUnflushed follows a write to a direct part.
func (w *Win) MarkUnflushed() { memory.Release(&w.unflushed, 1) }

// FlushDirect is the flush of all direct parts. It orders the rank's writes to them before all that the caller reads next.
func (w *Win) FlushDirect() {
	if w.unflushed.Load() != 0 {
		w.unflushed.Store(0) // which is the barrier
		w.unflushed.Load()
	}
}

// Flush returns once the operations on a member have taken effect.
func (w *Win) Flush(ctx context.Context, rank int) error {
	defer w.Comm.Span("Flush").End()
	if err := w.checkTarget(ctx, rank); err != nil || rank == ProcNull {
		return err
	}
	defer w.beginRead().end(rank, 0, nil)
	if err := w.flush(ctx, "Flush", rank); err != nil {
		return err
	}
	return w.Comm.Failure(rank).Err()
}

func (w *Win) flush(ctx context.Context, call string, rank int) error {
	w.FlushDirect()
	return w.Comm.owner.Flush(ctx, call, w.Window, rank)
}

// FlushAll is Flush for every member, so it fails once any has.
func (w *Win) FlushAll(ctx context.Context) error {
	defer w.Comm.Span("FlushAll").End()
	if err := w.err(ctx); err != nil {
		return err
	}
	defer w.beginRead().end(0, 0, nil)
	if err := w.flushAll(ctx, "FlushAll"); err != nil {
		return err
	}
	return w.Comm.FirstFailure().Err()
}

func (w *Win) flushAll(ctx context.Context, call string) error {
	w.FlushDirect()
	return w.Comm.owner.FlushAll(ctx, call, w.Window)
}
