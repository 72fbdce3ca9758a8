package actors

import (
	"context"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// The ways to wait:
//
//	                  for                      polls      when ctx ends
//	Wait              one request              yes        cancels it, and waits that out
//	WaitOut           one request              yes        goes on
//	WaitAny, WaitAll  several                  yes        returns
//	Take              a small blocking receive one round  never sleeps
//	Linger            one request              one round  never sleeps
//	Tend              the steps of a task      if awaited returns
//	Join, Await       a task                   no         returns

// Wait returns once req is done. If ctx ends first, which a nil one never
// does, it cancels req with the cause that Interrupted gives.
func (r *Rank) Wait(ctx context.Context, req *pml.Request) {
	if req.Done() {
		return
	}
	reqs := [...]*pml.Request{req}
	if r.attends(reqs[:]) {
		r.job.attend(1)
		defer r.job.attend(-1)
	}
	if r.WaitAny(ctx, reqs[:]) < 0 {
		r.Cancel(req, r.Interrupted(ctx))
		r.WaitOut(req)
	}
}

// WaitOut is Wait without a context.
func (r *Rank) WaitOut(req *pml.Request) {
	var endless context.Context
	r.Wait(endless, req)
}

// Interrupted says why a call under ctx, which may be nil, cannot go on, or
// returns nil. The end of the job comes first, as ctx may derive from the job's.
func (r *Rank) Interrupted(ctx context.Context) error {
	var cause error
	if ctx != nil {
		cause = ctx.Err()
	}
	if err := r.Err(); err != nil {
		return err
	}
	return cause
}

// WaitAny returns the index of a request that is done, or -1 if ctx ends first.
func (r *Rank) WaitAny(ctx context.Context, reqs []*pml.Request) int {
	for {
		if i := r.spin(ctx, reqs); i >= 0 || !r.sleep(ctx, reqs, 1) {
			return i
		}
	}
}

// WaitAll returns once all of reqs are done, or one has failed, or ctx has
// ended. It reports false in the last case. Sleeping costs one wake-up, not one
// for each request.
func (r *Rank) WaitAll(ctx context.Context, reqs []*pml.Request) bool {
	if r.attends(reqs) {
		r.job.attend(1)
		defer r.job.attend(-1)
	}
	for len(reqs) > 0 {
		if r.spin(ctx, reqs[:1]) == 0 {
			if reqs[0].Err != nil {
				return true
			}
			reqs = reqs[1:]
			continue
		}
		for _, req := range reqs[1:] {
			if req.Help(r.World()); req.Done() && req.Err != nil {
				return true
			}
		}
		if !r.sleep(ctx, reqs, len(reqs)) {
			return false
		}
	}
	return true
}

// Test is Wait without the waiting. It reports whether req is done.
func (r *Rank) Test(ctx context.Context, req *pml.Request) bool {
	r.EndBursts()
	r.job.poll()
	r.box.kick()
	r.nudge(req)
	req.Help(r.World())
	if ctx != nil && ctx.Err() != nil {
		r.Cancel(req, r.Interrupted(ctx))
	}
	return req.Done()
}

// Notify arranges for hook to be called when req completes, even if nobody
// waits for it. The hook must not block.
func (r *Rank) Notify(req *pml.Request, hook func()) {
	r.job.monitor.note(Stirred)
	r.EndBursts()
	r.watch()
	r.nudge(req)
	req.Notify(func() {
		r.unwatch()
		hook()
	})
}

// nudge drains the mailboxes to which reqs have been offered. That makes
// progress strong: a receiver that is computing does not hold up a send.
func (r *Rank) nudge(reqs ...*pml.Request) {
	if !r.job.spins && r.job.slack.rings.Load() == 0 {
		return // then every post drains
	}
	for _, req := range reqs {
		if req.Mode > pml.Ssend || req.Done() {
			continue
		}
		if receiver := r.job.ranks[req.Envelope.Dest()]; receiver != nil {
			receiver.box.kick()
		}
	}
}

// sleep parks the goroutine as pml.Waiter.Sleep does, and has posters drain the
// mailbox meanwhile.
func (r *Rank) sleep(ctx context.Context, reqs []*pml.Request, need int) bool {
	r.watch()
	r.nudge(reqs...)
	woken := r.doze(ctx, r.park(sleeping), reqs, need)
	r.unwatch()
	return woken
}

// doze is the parking alone, in a berth that it leaves afterwards.
func (r *Rank) doze(ctx context.Context, b *berth, reqs []*pml.Request, need int) (woken bool) {
	var stop <-chan struct{}
	if ctx != nil {
		stop = ctx.Done()
	}
	for {
		woken = b.waiter.Sleep(reqs, need, stop)
		if !woken || b.state.Load() == sleeping || pml.Suffice(reqs, need) {
			r.leave(b, changeBy(r.job.monitor.Change() == Moved || slices.ContainsFunc(reqs, succeeded)))
			return woken
		}
		r.testify(ctx, b, reqs, need)
	}
}

func succeeded(req *pml.Request) bool { return req.Done() && req.Err == nil }

// Cancel has a request complete with cause, unless it has matched. For a send
// to another process that takes a round trip, which Cancel does not wait for.
func (r *Rank) Cancel(req *pml.Request, cause error) {
	if req.Done() || req.Mode == pml.Task {
		return
	}
	receiver := r
	if req.Mode <= pml.Ssend {
		receiver = r.job.ranks[req.Envelope.Dest()]
	}
	if receiver == nil {
		r.job.link(req.Envelope.Dest()).Withdraw(req, cause)
	} else {
		receiver.box.ask(withdraw{req, cause})
	}
}
