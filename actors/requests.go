package actors

import (
	"cmp"
	"context"

	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/pml"
)

// What a caller tells a rank's Wait.
const (
	All = progress.All
	Any = progress.Any

	SpinAsUsual = progress.SpinAsUsual
	SpinNever   = progress.SpinNever
	SpinLong    = progress.SpinLong
)

type (
	// A Goal says how many of its requests a call waits for.
	Goal = progress.Goal
	// A Spin is a caller's advice on how long to spin before parking.
	Spin = progress.Spin
	// A Task is a non-blocking collective, as its rank schedules it.
	Task = progress.Task
	// A WaitGroup is one that a simulation can schedule.
	WaitGroup = progress.WaitGroup
	// A WaitSet tells which of many requests have completed.
	WaitSet = progress.WaitSet
)

// Post starts a prepared receive or probe. The caller holds the token. A receive may pass what
// is in the FIFO, which then finds it posted and is never kept as unexpected.
func (r *Rank) Post(recv *pml.Request) { r.box.Matcher.Post(recv) }

// StartRendezvous starts a prepared send to a rank of the world, and releases the token, which
// the caller holds. Retire must follow its completion.
func (r *Rank) StartRendezvous(send *pml.Request, dest int) {
	send.Envelope.Address(pml.RTS, dest, 0)
	if r.ended.Load() {
		send.Complete(ErrEnded)
		r.Unlock()
		return
	}
	r.box.Matcher.Loans.Add(send)
	r.Unlock()
	r.Router.sendRTS(send)
	if r.ended.Load() { // then the rank's own withdrawal may have come too early
		r.Cancel(send, context.Canceled)
	}
}

// Retire forgets a completed request, so that it can be used again. The caller holds the token.
func (r *Rank) Retire(req *pml.Request) { r.box.Matcher.Loans.Remove(req) }

// Cancel has a send, receive or probe complete with cause, unless it has matched. For a send
// to another process that takes a round trip, which Cancel does not wait for. The caller holds no token.
func (r *Rank) Cancel(req *pml.Request, cause error) {
	if req.Done() || req.Mode == pml.Access { // which cannot be withdrawn
		return
	}
	switch dest, router := req.Envelope.Dest(), r.Router; {
	case !req.IsSend():
		r.box.Ask(withdraw{req, cause, nil})
	case router.mailboxes[dest] != nil:
		router.mailboxes[dest].Ask(withdraw{req, cause, r.job.Failures.Known()})
	default:
		router.link(&req.Envelope).Withdraw(req, cause)
	}
}

// MarkAwaited says that the caller, who holds the token, stays in the library until a pending request is done.
func (r *Rank) MarkAwaited(req *pml.Request) {
	switch router := r.Router; {
	case req.Awaited:
	case !req.IsSend():
		req.Awaited = true
	case router.simulation == nil && router.mailboxes[req.Envelope.Dest()] == nil:
		router.linkTo(req.Envelope.Dest()).Await(req)
	}
}

// Await returns once a send, receive or probe is done. If ctx ends first, which a nil one
// never does, it cancels req with the cause that Err gives. The caller holds the token.
func (r *Rank) Await(ctx context.Context, req *pml.Request) {
	if !r.Wait(ctx, []*pml.Request{req}, All, SpinAsUsual) {
		r.Abandon(req, r.Err(ctx))
	}
}

// Abandon is Cancel, and waits for the outcome. The caller holds the token.
func (r *Rank) Abandon(req *pml.Request, cause error) {
	r.Unlock()
	r.Cancel(req, cause)
	r.Lock()
	var endless context.Context
	r.Wait(endless, []*pml.Request{req}, All, SpinAsUsual)
}

// recallLoans cancels those of a rank that has ended, and counts each in open until it is over. The
// caller holds the token. A withdrawal may be received after its request has completed, so no
// other rank may ever use the requests of one that has ended.
func (r *Rank) recallLoans(open *progress.WaitGroup) {
	router, failures := r.Router, r.job.Failures.Known()
	cause := cmp.Or(failures.Of(r.World()).Err(), context.Canceled)
	for _, req := range r.box.Matcher.Loans {
		if req.IsSend() && !req.Done() && !req.Envelope.Context().IsCollective() {
			r.job.Router.shared.Dropped.AddCancelled(r.World(), &req.Envelope)
		}
		switch dest := req.Envelope.Dest(); {
		case req.Done():
		case req.Mode == pml.Combine:
			req.Owner.(*Contribution).abandon()
		case !req.IsSend(): // it has matched
		case router.mailboxes[dest] == nil:
			router.link(&req.Envelope).Withdraw(req, cause)
		default:
			router.mailboxes[dest].PostUserMessage(withdraw{req, cause, failures})
		}
		open.Add()
		req.Notify(open.Done)
	}
}
