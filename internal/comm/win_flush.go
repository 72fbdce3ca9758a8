package comm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/memory"
)

// A flush waits for all that the process has under way to the target's. That is more than the
// caller's own operations, but takes no record of them, and none of it waits for any rank.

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
	if err := w.flush(ctx, "Flush", rank); err != nil {
		return err
	}
	return w.Comm.Failure(rank).Err()
}

func (w *Win) flush(ctx context.Context, call string, rank int) error {
	w.FlushDirect()
	return w.Comm.owner.flushWindow(ctx, call, w.Window, rank)
}

// FlushAll is Flush for every member.
func (w *Win) FlushAll(ctx context.Context) error {
	defer w.Comm.Span("FlushAll").End()
	if err := w.err(ctx); err != nil {
		return err
	}
	return w.flushAll(ctx, "FlushAll")
}

func (w *Win) flushAll(ctx context.Context, call string) error {
	w.FlushDirect()
	return w.Comm.owner.flushPeers(ctx, call, w.Window)
}

// flushWindows follows the rank's body, whose buffers and whose operations must not outlast it.
func (r *rank) flushWindows() {
	r.Lock()
	members := slices.Collect(maps.Values(r.Windows))
	r.Unlock()
	for _, m := range members {
		_ = r.flushPeers(endless, "FlushAll", m.Window) // a loss is on record
	}
}

// flushPeers goes on after an error, which is the first.
func (r *rank) flushPeers(ctx context.Context, call string, w *osc.Window) (err error) {
	for _, peer := range w.Peers {
		if !w.IsFlushed(peer) {
			w.StartFlush(peer)
		}
	}
	for _, peer := range w.Peers {
		err = cmp.Or(err, r.flushWindow(ctx, call, w, peer))
	}
	return err
}

// flushWindow leaves its request to the collector if ctx ends first.
func (r *rank) flushWindow(ctx context.Context, call string, w *osc.Window, rank int) error {
	if w.IsFlushed(rank) {
		return nil
	}
	f, _ := r.process.flushes.Get().(*flush)
	if f == nil {
		f = new(flush)
	}
	f.Owner, f.purpose = f, pml.Purpose{Call: call, Comm: w.ID, Members: w.Members, Context: ctx}
	f.Prepare(pml.Access, nil)
	f.Envelope.Address(pml.OneSided, w.Members.World(rank), 0)
	w.Flush(rank, &f.Request)
	r.Lock()
	done := r.Wait(ctx, []*pml.Request{&f.Request}, actors.All, actors.SpinAsUsual)
	r.Unlock()
	if !done {
		return r.Err(ctx)
	}
	err := f.Err
	f.purpose = pml.Purpose{}
	r.process.flushes.Put(f)
	return err
}

// A flush is a rank's wait for one.
type flush struct {
	pml.Request
	purpose pml.Purpose
}

// Purpose implements pml.Owner.
func (f *flush) Purpose() pml.Purpose { return f.purpose }
