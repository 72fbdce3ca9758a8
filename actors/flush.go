package actors

import (
	"cmp"
	"context"
	"sync"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
)

// A flush is a rank's wait for all that its process has under way to another. That is more than
// the rank's own operations, but takes no record of them, and none of it waits for any rank.
type flush struct {
	pml.Request
	purpose pml.Purpose
}

var flushes = sync.Pool{New: func() any { return new(flush) }}

// Purpose implements pml.Owner.
func (f *flush) Purpose() pml.Purpose { return f.purpose }

// Flush makes one to the process of a window's member, for a call. If ctx ends first, which a
// nil one never does, it leaves the request to the collector. The caller holds no token.
func (r *Rank) Flush(ctx context.Context, call string, w *osc.Window, member int) error {
	if w.IsFlushed(member) {
		return nil
	}
	f := flushes.Get().(*flush)
	f.Owner, f.purpose = f, pml.Purpose{Call: call, Comm: w.ID, Members: w.Members, Context: ctx}
	f.Prepare(pml.Access, nil)
	f.Envelope.Address(pml.OneSided, w.Members.World(member), 0)
	w.Flush(member, &f.Request)
	r.Lock()
	done := r.Wait(ctx, []*pml.Request{&f.Request}, All, SpinAsUsual)
	r.Unlock()
	if !done {
		return r.Err(ctx)
	}
	err := f.Err
	f.purpose = pml.Purpose{}
	flushes.Put(f)
	return err
}

// FlushAll is Flush for every member. It goes on after an error, and returns the first.
func (r *Rank) FlushAll(ctx context.Context, call string, w *osc.Window) (err error) {
	for _, peer := range w.Peers {
		if !w.IsFlushed(peer) {
			w.StartFlush(peer)
		}
	}
	for _, peer := range w.Peers {
		err = cmp.Or(err, r.Flush(ctx, call, w, peer))
	}
	return err
}

// flushWindows follows a body. Its operations must be over before anybody hears that the rank has ended or failed.
func (r *Rank) flushWindows() {
	r.Lock()
	members := r.Windows.list()
	r.Unlock()
	var endless context.Context
	for _, m := range members {
		_ = r.FlushAll(endless, "FlushAll", m.Window) // a loss is on record
	}
}
