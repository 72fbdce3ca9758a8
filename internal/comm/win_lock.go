package comm

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A LockMode is that of Lock and Unlock, or that of RLock and RUnlock.
type LockMode struct {
	Lock, Unlock string // the calls
	Exclusive    bool
}

// Lock waits for that of a member. It checks under the token, so whatever would end the wait finds its ticket.
func (w *Win) Lock(ctx context.Context, mode *LockMode, rank int) error {
	r := w.Comm.owner
	defer r.span(mode.Lock).End()
	if w.Window.IsServed() {
		r.Serve() // so that it queues behind the claims that have arrived
	}
	r.Lock()
	defer r.Unlock()
	if err := w.checkTarget(ctx, rank); err != nil || rank == ProcNull {
		return err
	}
	op := w.newOperation(ctx, mode.Lock, pml.Lock, rank, nil)
	ticket, reqs := w.member.Lock(rank, mode.Exclusive, &op.Request), []*pml.Request{&op.Request}
	if !op.Done() && !r.Wait(ctx, reqs, actors.All, actors.SpinAsUsual) {
		ticket.Withdraw(r.Err(ctx))
		r.Wait(endless, reqs, actors.All, actors.SpinAsUsual)
	}
	err := r.takeBare(op)
	if err == nil {
		ticket.Hold()
	} else {
		w.member.Unlock(ticket)
	}
	return err
}

// Unlock flushes, and then gives up a lock even after an error. So it takes no context.
func (w *Win) Unlock(mode *LockMode, rank int) error {
	r := w.Comm.owner
	defer r.span(mode.Unlock).End()
	if err := w.checkRank(rank); err != nil || rank == ProcNull || r.isUnscheduled() {
		return cmp.Or(err, w.err(endless))
	}
	r.Lock()
	ticket := w.member.Held(rank, mode.Exclusive)
	r.Unlock()
	if ticket == nil {
		return cmp.Or(w.checkTarget(endless, rank),
			fmt.Errorf("%w: the caller does not hold the lock of rank %d by %s", fault.ErrArg, rank, mode.Lock))
	}
	err := w.flush(endless, mode.Unlock, rank)
	r.Lock()
	w.member.Unlock(ticket)
	r.Unlock()
	return cmp.Or(err, w.checkTarget(endless, rank))
}
