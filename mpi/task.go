package mpi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
)

// A task is the part of an operation that runs a non-blocking collective. It
// stays with the operation when that is reused.
type task struct {
	name      collectives.Name
	identity  pml.Collective
	call      *collectives.Call
	arguments collectives.Arguments
	parts     *spare
	run       func() // the operation's runTask, bound once so that starting it allocates nothing

	errand    actors.Errand
	cancelled atomic.Bool
}

// start checks a collective, and runs it on a goroutine of its own.
func (c *Comm) start(k *collective) Request {
	if c.isInstrumented() {
		defer c.span((k.name | collectives.Nonblocking).String()).end()
	}
	op := c.newOperation("", pml.Task, nil)
	if op.task == nil {
		op.task = &task{run: op.runTask}
	}
	t := op.task
	t.name, t.parts = k.name|collectives.Nonblocking, k.parts
	t.errand.Reset()
	t.cancelled.Store(false)
	r := op.handle(c.worldRank())

	var d collectives.Description
	k.called = t.name
	err := c.check(k, &d, &t.arguments)
	if c.isInstrumented() {
		var reads, writes [][]byte
		if err == nil {
			reads, writes = k.buffers(c.comm.Rank)
		}
		err = cmp.Or(err, op.observe(t.name.String(), reads, writes))
		op.expectWait()
	}
	if err == nil {
		err = c.comm.BeginTask()
	}
	if err != nil {
		op.endTask(err)
		return r
	}
	t.call = c.comm.Reserve(c.ctx, &d, &t.errand)
	t.identity = t.call.Identity()
	go t.run()
	// With no core to spare, the first messages would leave only when the caller is preempted.
	runtime.Gosched()
	return r
}

func (op *operation) runTask() {
	actors.EnterTask()
	comm, call := op.comm.comm, op.task.call
	defer func() {
		_ = recover() // an operator's, which has become the job's cause of failure
		err := call.End()
		comm.EndTask(op.task.identity.Sequence, func() { op.endTask(err) })
	}()
	guarded(call, &op.task.arguments)
}

func (op *operation) endTask(err error) {
	t := op.task
	if t.parts != nil {
		op.comm.pools.giveBack(t.parts)
	}
	if t.cancelled.Load() && errors.Is(err, ErrRevoked) {
		err = context.Canceled
	}
	t.call, t.arguments, t.parts = nil, collectives.Arguments{}, nil
	op.Complete(err)
}

// cancelTask ends the collective in the only way there is, for every rank.
func (op *operation) cancelTask() {
	c := op.comm.comm
	op.task.cancelled.Store(true)
	c.Revoke(fmt.Errorf("%w: rank %d cancelled %v", ErrRevoked, c.Rank, op.task.name))
}
