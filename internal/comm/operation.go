package comm

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Status is an mpi.Status.
type Status struct{ Source, Tag, Count int }

// An operation is one send, receive, probe or non-blocking collective, from its start until
// its result is taken. The token of its rank guards it.
type operation struct {
	pml.Request
	comm *Comm // nil for a call on a nil communicator
	ctx  context.Context
	call string

	element     *datatype.Type // of a receive
	decode      Decoder        // or nil
	observation *observation   // or nil
	task        *task          // in use if the mode is Task
	done        chan struct{}  // once Request.Done has asked for it

	// generation counts the results that have been taken. It is atomic because the operation
	// may pass to another rank while a spent Request still refers to it.
	generation atomic.Uint32
	// pins counts the goroutines that will use it again after they have let go of the token. If
	// another takes its result meanwhile, it is left to the collector.
	pins   int32
	listed bool // by the awaitTogether that is making its list
	next   *operation
}

// A Decoder finishes a receive that has succeeded, for whoever takes its result.
type Decoder func(payload []byte, signature pml.Signature) error

// maxFree is the most operations that a rank keeps for itself. Others go to its process's pool,
// which costs more to use but lets the collector have them.
const maxFree = 256

// newOperation is called with the token. It is just short enough to be inlined.
func (r *rank) newOperation() (op *operation) {
	op = r.free
	if op == nil {
		return r.pooledOperation()
	}
	r.free = op.next
	r.freeCount--
	return op
}

//go:noinline
func (r *rank) pooledOperation() *operation {
	op, _ := r.process.pools.operations.Get().(*operation)
	if op == nil {
		op = new(operation)
		op.Owner = op
	}
	return op
}

func (op *operation) prepare(ctx context.Context, c *Comm, call string) {
	op.comm, op.ctx, op.call = c, ctx, call
}

// Purpose implements pml.Owner.
func (op *operation) Purpose() pml.Purpose {
	p := pml.Purpose{Call: op.name(), Comm: op.comm.ID, Members: op.comm.Members, Context: op.ctx}
	if o := op.observation; o != nil && o.claim != nil {
		p.Site = o.claim.Site()
	}
	if op.Mode == pml.Task {
		p.Collective = op.task.identity
	}
	return p
}

// name returns that of the call which started the operation.
func (op *operation) name() string {
	if op.Mode == pml.Task {
		return op.task.name.String()
	}
	return op.call
}

// take returns the result of a request that is not pending, and frees its operation. The taker is the
// call, such as Wait, that does so for the user. The caller holds the token, which take may release meanwhile.
func (r *rank) take(req Request, taker string) (status Status, err error) {
	op := req.op
	if op == nil {
		return Status{}, nil
	} else if op.generation.Load() != req.generation {
		return Status{}, req.spent(taker)
	}
	memory.Release(&op.generation, req.generation+1)
	if op.Mode >= pml.Receive && op.Mode <= pml.Peek {
		status = Status{op.Got.Source(), op.Got.Tag(), op.Count}
	}
	if op.Err != nil || op.decode != nil || op.observation != nil {
		r.Unlock()
		status, err = op.conclude(status, taker)
		r.Lock()
		op.decode, op.observation = nil, nil
	}
	r.Retire(&op.Request)
	if op.pins > 0 {
		return status, err
	}
	op.comm, op.ctx, op.Buf, op.Map, op.done = nil, nil, nil, nil, nil
	if r.freeCount < maxFree || r.Ended() || r.simulation() != nil { // which must not depend on what a pool has kept
		op.next, r.free, r.freeCount = r.free, op, r.freeCount+1
	} else {
		op.next, op.task = nil, nil
		r.process.pools.operations.Put(op)
	}
	return status, err
}

// conclude is the part of take that may block or run the user's code.
func (op *operation) conclude(status Status, taker string) (Status, error) {
	err := op.Err
	if op.observation != nil {
		err = op.settle(err)
	}
	if err == nil && op.decode != nil {
		err = op.decode(op.Buf, op.Got.Signature())
	}
	if err == nil || op.Mode == pml.Go { // whose error is the user's own
		return status, err
	}
	call := op.name()
	if taker != "" {
		call = taker + " for " + call
	}
	status, err = op.explain(status, err)
	return status, op.comm.Wrap(op.ctx, call, err)
}

// explain spells out the bare errors that say a message did not fit its receive.
//
//nolint:errorlint // wrapped ones are explained already
func (op *operation) explain(status Status, err error) (Status, error) {
	from := fmt.Sprintf("the message from rank %d with tag %d", status.Source, status.Tag)
	switch err {
	case fault.ErrType:
		status.Count = 0
		err = fmt.Errorf("%w: %s holds %s, not %v", err, from, datatype.Describe(op.Got.Signature()), op.element)
	case fault.ErrTruncate:
		room := 1
		if op.Mode != pml.Allocate {
			room = op.Room() / op.element.Size
		}
		err = fmt.Errorf("%w: %s has %d elements and the buffer has room for %d", err, from, status.Count, room)
		status.Count = room
	default:
		status = Status{}
	}
	return status, err
}
