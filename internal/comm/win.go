package comm

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/agree"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Win is one rank's end of a window. Any goroutine may call its methods.
type Win struct {
	// Comm is the window's own communicator. It is revoked along with the one that the window was made on.
	Comm   *Comm
	Window *osc.Window
	member *osc.Member // the rank's token guards it

	// These are for the calls that take nanoseconds.
	plain []osc.Part // those of Window, unless that is served or the rank has instruments; so all are direct
	actor *actors.Rank
	group *actors.Group
	// unflushed is 1 from after a Put to a direct part until a Flush. Whoever sees it set is ordered after that Put.
	unflushed atomic.Uint32

	// In a simulation: a digest of the last read, and how often that has been repeated.
	lastRead uint64
	repeats  int
}

// ErrWinFreed is the error of a call after Free.
var ErrWinFreed = fmt.Errorf("%w: the window has been freed", fault.ErrComm)

// Part returns the memory of a member if the caller can address it, and its length in elements.
// They are nil and 0 for no member.
func (w *Win) Part(rank int) (memory []byte, length int, direct bool) {
	if uint(rank) >= uint(len(w.Window.Parts)) {
		return nil, 0, false
	}
	p := &w.Window.Parts[rank]
	if c := w.Comm; c.owner.simulation() != nil && c.Place(rank).Host == c.Place(c.Rank).Host {
		p = w.Window.Memory(rank)
	}
	return p.Bytes, p.Len, p.IsDirect()
}

// addressable returns some bytes of a member's part, or nil if the caller cannot address it.
func (w *Win) addressable(rank, offset, size int) []byte {
	if memory, _, direct := w.Part(rank); direct {
		return memory[offset:][:size]
	}
	return nil
}

// CheckPlain reports whether a member's part is direct, and a call on it needs no more checks and no instruments.
func (w *Win) CheckPlain(ctx context.Context, rank int) bool {
	return uint(rank) < uint(len(w.plain)) && w.actor.Err(ctx) == nil && !w.group.IsRevoked() && w.Comm.Failure(rank) == nil
}

// IsPlain is CheckPlain without a context, for the price of a few loads. If it reports false, that may still be so.
func (w *Win) IsPlain(rank int) bool {
	return uint(rank) < uint(len(w.plain)) && w.actor.Healthy() && !w.group.IsRevoked()
}

// PlainPart returns the part for which one of those has reported true.
func (w *Win) PlainPart(rank int) *osc.Part { return &w.plain[rank] }

// err says why no call under ctx can start, or returns nil.
func (w *Win) err(ctx context.Context) error {
	if ctx == nil && w.Comm.Healthy() {
		return nil
	}
	return w.Comm.Err(ctx)
}

// checkTarget says why no call on a member or on ProcNull can start, or returns nil.
func (w *Win) checkTarget(ctx context.Context, rank int) error {
	if err := w.checkRank(rank); err != nil {
		return err
	}
	if err := w.err(ctx); err != nil || rank == ProcNull {
		return err
	}
	return w.Comm.Failure(rank).Err()
}

func (w *Win) checkRank(rank int) error {
	if uint(rank) >= uint(len(w.Window.Parts)) && rank != ProcNull {
		return fmt.Errorf("%w: rank is %d, not 0 to %d or ProcNull", fault.ErrRank, rank, len(w.Window.Parts)-1)
	}
	return nil
}

// reach returns the part for an operation on count elements from an offset on, or says why that
// cannot start. The part is nil if the operation has nothing to do.
func (w *Win) reach(ctx context.Context, rank, offset, count int) (*osc.Part, error) {
	if err := w.checkTarget(ctx, rank); err != nil || rank == ProcNull {
		return nil, err
	}
	p := &w.Window.Parts[rank]
	if !p.Holds(offset, count) {
		return nil, fmt.Errorf("%w: the part of rank %d has %d elements, and the call needs %d from offset %d on", fault.ErrCount, rank, p.Len, count, offset)
	}
	if w.Window.IsServed() && p.IsDirect() {
		w.Comm.owner.Serve()
	}
	size := count * w.Window.ElementSize
	if size == 0 {
		return nil, nil
	}
	w.Comm.owner.router.CountCopy(w.Comm.Members.World(rank), size)
	return p, nil
}

// newOperation returns one that is ready to be started on a member. The caller holds the token.
func (w *Win) newOperation(ctx context.Context, call string, mode pml.Mode, rank int, buf []byte) *operation {
	op := w.Comm.owner.newOperation()
	op.prepare(ctx, w.Comm, call)
	op.Prepare(mode, buf)
	op.Envelope.Set(w.Comm.ID, 0, w.Comm.Rank, 0)
	op.Envelope.Address(pml.OneSided, w.Comm.Members.World(rank), 0)
	return op
}

// Fence is FlushAll and a barrier.
func (w *Win) Fence(ctx context.Context) error {
	defer w.Comm.Span("Fence").End()
	if err := w.err(endless); err != nil {
		return err
	}
	return w.synchronize(ctx, collectives.Fence)
}

// synchronize lets the collective fail by itself for whatever has ended the flush, so that the other ranks hear of that.
func (w *Win) synchronize(ctx context.Context, name collectives.Name) error {
	flushErr := w.flushAll(ctx, name.String())
	return w.Comm.Steps(ctx, &collectives.Description{Name: name}, func(call *collectives.Call) {
		if flushErr != nil {
			call.Fail(flushErr)
		}
		call.Barrier()
	})
}

// Free is Fence, and gives up the rank's end whatever the outcome. It is called at most once.
// It gives up the rank's locks first, because a rank that waits for one cannot come to the barrier.
func (w *Win) Free(ctx context.Context) error {
	c, r := w.Comm, w.Comm.owner
	defer c.Span("Free").End()
	_ = w.flushAll(endless, "Free") // even a failed Free leaves nothing under way; synchronize meets the same error
	r.Lock()
	held := w.member.Leave(ErrWinFreed, false)
	r.Unlock()
	err := c.Err(endless)
	if err == nil {
		err = w.synchronize(ctx, collectives.FreeWin)
	}
	r.Lock()
	w.member.Leave(ErrWinFreed, false) // another goroutine may have been entering Lock
	delete(r.Windows, c.ID)
	r.Unlock()
	c.leaveWindow(err == nil, true)
	if err == nil && held >= 0 {
		err = fmt.Errorf("%w: the caller still held the lock of rank %d", fault.ErrArg, held)
	}
	return err
}

// leaveWindow frees the communicator of a window, after a call that was to make or to free that. If all members
// have left the window, it releases that. If not, some may still use it. So the release waits for
// an agreement, which ends once each has left, failed or returned.
func (c *Comm) leaveWindow(allHaveLeft, freeing bool) {
	r, p, vote := c.owner, c.owner.process, new(agree.Tally)
	engine, instance := r.router.OneSided, c.nextAgreement(vote)
	instance.Freeing = freeing
	switch {
	case !allHaveLeft && r.Err(endless) == nil:
		p.Vote(instance, vote, func(*agree.Tally) { r.Go(func() { engine.Release(c.ID) }) })
	case allHaveLeft && engine.Release(c.ID):
		p.Job.Do(func() { p.Agreements.Review(instance.Key) })
	}
	_ = c.Free() // nobody else has it
}
