package mpi

import (
	"context"
	"fmt"
	"runtime"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Request is an operation in flight. It is a small value that may be copied,
// and its zero value is complete. Bad arguments to the call that made it
// surface as its result. Once Wait or Test has returned that, using the request
// again gives [ErrRequest].
//
// Progress is strong: once a send and its receive have both been started, they
// complete even if one side is computing.
type Request struct {
	op         *operation
	generation uint32
	rank       int32 // in the world, for the error of a spent one, whose operation may be another rank's by then
}

var errSpent = fmt.Errorf("%w: an earlier call has already returned its result", ErrRequest)

const oneGeneration = 1 << 32

// handle returns the request for an operation of a rank of the world.
func (op *operation) handle(rank int) Request {
	return Request{op, uint32(op.life.Load() >> 32), int32(rank)}
}

// request returns the handle of an operation that has just been started, after
// telling the instruments and the context of it.
func (op *operation) request() Request {
	r := op.handle(op.comm.worldRank())
	if op.comm.isInstrumented() {
		op.expectWait()
	}
	if c := op.comm; !op.Done() && c.ctx != nil && c.ctx.Done() != nil {
		stop := context.AfterFunc(c.ctx, func() { r.cancel(c.comm.Actor.Interrupted(c.ctx)) })
		op.Notify(func() { stop() })
	}
	return r
}

// enter keeps the operation from being reused until leave or take. It reports
// false if the result has been taken.
func (r Request) enter() bool {
	for {
		life := r.op.life.Load()
		if uint32(life>>32) != r.generation {
			return false
		}
		if r.op.life.CompareAndSwap(life, life+1) {
			return true
		}
	}
}

func (r Request) leave() {
	if life := r.op.life.Add(^uint64(0)); uint32(life) == 0 && uint32(life>>32) != r.generation {
		r.op.recycle()
	}
}

// take is leave for an operation that is done. Its first caller gets the result.
func (r Request) take(call string) (Status, error) {
	op, alone := r.op, uint64(r.generation)<<32|1
	if op.life.CompareAndSwap(alone, alone+oneGeneration-1) {
		return op.finishIn(call)
	}
	defer r.leave()
	for {
		life := op.life.Load()
		if uint32(life>>32) != r.generation {
			return Status{}, r.spent(call)
		}
		if op.life.CompareAndSwap(life, life+oneGeneration) {
			return op.result(call)
		}
	}
}

func (r Request) spent(call string) error {
	if r.rank == Undefined {
		return blameCaller(call, errSpent)
	}
	return blame(r.op.misuses, fmt.Sprintf("%s on rank %d", call, r.rank), errSpent)
}

// Wait waits for the operation and returns its result. The status of a send or a
// collective is zero, and that of the zero Request has AnySource and AnyTag.
func (r Request) Wait() (Status, error) { return r.wait("Wait", true) }

// wait is Wait for any call. One for several requests times itself.
func (r Request) wait(call string, timed bool) (Status, error) {
	switch {
	case r.op == nil:
		return noRequest, nil
	case !r.enter():
		return Status{}, r.spent(call)
	}
	if r.op.comm.isInstrumented() && timed {
		defer r.op.comm.span(call).end()
	}
	r.op.wait()
	return r.take(call)
}

// Test is [Request.Wait], but reports false instead of waiting.
func (r Request) Test() (Status, bool, error) {
	switch {
	case r.op == nil:
		return noRequest, true, nil
	case !r.enter():
		return Status{}, true, r.spent("Test")
	}
	if r.op.comm.isInstrumented() {
		defer r.op.comm.span("Test").end()
	}
	if c := r.op.comm; !r.op.Done() && !c.comm.Actor.Test(c.ctx, &r.op.Request) {
		r.leave()
		runtime.Gosched() // the peer may need this core
		return Status{}, false, nil
	}
	status, err := r.take("Test")
	return status, true, err
}

// Done returns a channel that is closed when the operation has completed, for
// use in a select. Call Wait then for the result.
func (r Request) Done() <-chan struct{} {
	done := make(chan struct{})
	if r.op == nil || !r.enter() {
		close(done)
		return done
	}
	defer r.leave()
	if !r.op.done.CompareAndSwap(nil, &done) {
		return *r.op.done.Load()
	}
	release := r.op.releaser()
	if hook := func() { release(); close(done) }; r.op.Done() {
		hook()
	} else {
		r.op.comm.comm.Actor.Notify(&r.op.Request, hook)
	}
	return done
}

// Cancel withdraws the operation unless it has matched. Wait then gives
// context.Canceled, or else the operation's result. Cancelling a collective that
// has not completed revokes its communicator.
func (r Request) Cancel() { r.cancel(context.Canceled) }

func (r Request) cancel(cause error) {
	if r.op == nil || !r.enter() {
		return
	}
	switch {
	case r.op.Done():
	case r.op.Mode == pml.Task:
		r.op.cancelTask()
	default:
		r.op.comm.comm.Actor.Cancel(&r.op.Request, cause)
	}
	r.leave()
}
