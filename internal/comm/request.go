package comm

import (
	"context"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Request is an mpi.Request. The zero value has no rank, and that of a send which
// was over at once has no operation.
type Request struct {
	rank       *rank
	op         *operation
	generation uint32
}

// noRequest is MPI's empty status.
var noRequest = Status{Source: pml.AnySource, Tag: pml.AnyTag}

// request returns the Request of an operation that has just been started, after telling the
// instruments and the context of it. It releases the token.
func (r *rank) request(op *operation) Request {
	req := Request{r, op, op.generation.Load()}
	if op.ctx != nil && !op.Done() {
		req.cancelWithContext()
	}
	r.Unlock()
	if r.instruments != nil {
		op.expectWait()
	}
	return req
}

func (req Request) cancelWithContext() {
	if ctx := req.op.ctx; ctx.Done() != nil {
		stop := req.rank.AfterFunc(ctx, func() { req.Cancel(req.rank.Err(ctx)) })
		req.op.Notify(func() { stop() })
	}
}

// Refuse returns a request whose result is err. The communicator may be nil.
func (c *Comm) Refuse(ctx context.Context, call string, err error) Request {
	r := nobody
	if c != nil && !c.owner.isUnscheduled() {
		r = c.owner
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, call)
	op.Prepare(pml.Send, nil)
	op.Complete(err)
	return r.request(op)
}

// IsActive reports whether req has an operation whose result has not been taken.
func (req Request) IsActive() bool {
	return req.op != nil && req.op.generation.Load() == req.generation
}

// isPending reports whether Wait would wait. The caller holds the token.
func (req Request) isPending() bool { return req.IsActive() && !req.op.Done() }

var errSpent = fmt.Errorf("%w: an earlier call has already returned its result", fault.ErrRequest)

// spent returns the error for a request whose result has been taken, and releases the token meanwhile.
func (req Request) spent(taker string) error {
	req.rank.Unlock()
	defer req.rank.Lock()
	return req.rank.blame(taker, errSpent)
}

// blame names a call on the rank's requests, and the user's line, in err.
func (r *rank) blame(call string, err error) error {
	if r == nobody {
		return check.BlameCaller(call, err)
	}
	return r.process.Misuses.Blame(fmt.Sprintf("%s on rank %d", call, r.World()), err)
}

// Wait waits for the operation and takes its result.
func (req Request) Wait() (Status, error) {
	r := req.rank
	if r == nil {
		return noRequest, nil
	} else if r.isUnscheduled() {
		return Status{}, r.unscheduled("Wait")
	}
	span := r.span("Wait")
	r.flush()
	r.Lock()
	if req.isPending() {
		req.await()
	}
	status, err := r.take(req, "Wait")
	r.Unlock()
	span.End()
	return status, err
}

// await returns once a pending request is done. The caller holds the token.
func (req Request) await() {
	r, op := req.rank, req.op
	op.pins++
	if op.Mode == pml.Task {
		op.task.await()
	} else {
		r.MarkAwaited(&op.Request)
		r.Await(op.ctx, &op.Request)
	}
	op.pins--
}

// Test is Wait, but reports false instead of waiting.
func (req Request) Test() (Status, bool, error) {
	r := req.rank
	if r == nil {
		return noRequest, true, nil
	} else if r.isUnscheduled() {
		return Status{}, true, r.unscheduled("Test")
	}
	defer r.span("Test").End()
	r.flush()
	r.Lock()
	if req.isPending() {
		req.advance()
	}
	if req.isPending() {
		r.Unlock()
		r.Yield() // the peer may need this core
		return Status{}, false, nil
	}
	status, err := r.take(req, "Test")
	r.Unlock()
	return status, true, err
}

// advance makes the progress for a pending request that takes no waiting. The caller holds the token.
func (req Request) advance() {
	r, op := req.rank, req.op
	op.pins++
	if op.Mode != pml.Task || !op.task.advance() {
		r.ArmTasks()
		r.Test([]*pml.Request{&op.Request})
	}
	if ctx := op.ctx; ctx != nil && ctx.Err() != nil {
		r.Unlock()
		req.Cancel(r.Err(ctx))
		r.Lock()
	}
	op.pins--
}

// Done returns a channel that is closed once req is not pending.
func (req Request) Done() <-chan struct{} {
	done, r := make(chan struct{}), req.rank
	if r == nil {
		close(done)
		return done
	}
	r.flush()
	r.Lock()
	defer r.Unlock()
	op := req.op
	switch {
	case !req.IsActive():
		close(done)
		return done
	case op.done != nil:
		return op.done
	}
	op.done = done
	o := op.observation
	if hook := func() { r.release(o); close(done) }; op.Done() {
		hook()
	} else {
		op.pins++
		r.Notify(&op.Request, hook)
		op.pins--
	}
	return done
}

// Cancel has the operation end with cause, unless it has matched. A collective is ended in the
// only way there is, for every rank.
func (req Request) Cancel(cause error) {
	r, op := req.rank, req.op
	if op == nil {
		return
	}
	r.Lock()
	defer r.Unlock()
	switch {
	case !req.isPending() || op.Mode == pml.Go:
	case op.Mode == pml.Task:
		op.task.cancel(cause)
	default:
		op.pins++
		r.Unlock()
		r.Cancel(&op.Request, cause)
		r.Lock()
		op.pins--
	}
}
