package comm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
)

// A task is the part of an operation that runs a non-blocking collective. It stays with the
// operation when that is reused. Its steps run on whichever goroutine has started or resumed it.
type task struct {
	op         *operation
	name       collectives.Name
	identity   pml.Collective
	collective *collective  // belongs to that goroutine
	scheduled  *actors.Task // nil once the collective has ended
	cancelled  error        // the cause
}

// Start starts a non-blocking collective, and takes its steps up to the first that would wait.
func (c *Comm) Start(ctx context.Context, d *collectives.Description, a *collectives.Arguments) Request {
	r := c.owner
	var o *observation
	var err error
	if r.instruments != nil {
		defer c.Span(d.Name.String()).End()
		o, err = c.observeCollective(d, a)
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, "")
	op.Prepare(pml.Task, nil)
	if op.task == nil {
		op.task = &task{op: op}
	}
	t := op.task
	op.observation, t.name, t.cancelled = o, d.Name, nil
	if err == nil {
		err = t.begin(d)
	}
	if err != nil {
		op.Complete(err)
		return r.request(op)
	}
	req := r.request(op)
	t.collective = c.newCollective(ctx, d, t.identity.Sequence)
	t.run(func(call *collectives.Call) bool { return call.Start(a) })
	return req
}

// begin holds up the freeing of the communicator and the end of its rank, unless it says why it
// is too late for that. The caller holds the token.
func (t *task) begin(d *collectives.Description) error {
	c := t.op.comm
	switch {
	case c.owner.Ended():
		return actors.ErrEnded
	case c.freed.Load():
		return pml.ErrFreed
	}
	t.identity, t.scheduled = pml.Collective{Sequence: c.nextTag(), Digest: d.Signature()}, c.owner.StartTask(t)
	c.tasks++
	if c.owner.process.Job.Failures.Enabled() {
		c.open = append(c.open, t.identity.Sequence)
	}
	return nil
}

// run takes some steps, which report whether they were the last, and then suspends or ends the
// task. An operator's panic ends the job, but not the goroutine, which may be anybody's. The caller
// holds no token.
func (t *task) run(steps func(*collectives.Call) (over bool)) {
	k, over, returned := t.collective, true, false
	defer func() {
		if !returned {
			k.unwind(recover())
		}
		if over {
			t.end(k.end())
			return
		}
		r := k.comm.owner
		r.Lock()
		t.scheduled.Suspend(k.pending())
		r.Unlock()
	}()
	over = steps(&k.call)
	returned = true
}

func (t *task) end(err error) {
	c := t.op.comm
	c.owner.Lock()
	if t.cancelled != nil && errors.Is(err, fault.ErrRevoked) {
		err = t.cancelled
	}
	if c.open != nil {
		c.open = slices.DeleteFunc(c.open, func(tag int) bool { return tag == t.identity.Sequence })
	}
	c.tasks--
	c.freeIfUnused()
	t.scheduled.End()
	t.scheduled, t.collective = nil, nil
	t.op.Complete(err)
	c.owner.Unlock()
}

// Advance implements progress.Steps.
func (t *task) Advance() { t.run((*collectives.Call).Advance) }

// advance takes the steps that need no waiting, unless another goroutine is running the task, and
// reports whether it has. The caller of this and of the following methods holds the token, and
// the task has not ended.
func (t *task) advance() bool {
	r := t.op.comm.owner
	if !t.scheduled.Resume() {
		return false
	}
	r.ArmTasks()
	r.Unlock()
	t.Advance()
	r.Lock()
	return true
}

// await returns once the collective has ended.
func (t *task) await() {
	r := t.op.comm.owner
	if !t.scheduled.Resume() {
		r.Wait(endless, []*pml.Request{&t.op.Request}, actors.All, actors.SpinAsUsual)
		return
	}
	r.Unlock()
	t.run(func(call *collectives.Call) bool {
		call.Finish()
		return true
	})
	r.Lock()
}

// cancel revokes the communicator, which fails the collective's requests.
func (t *task) cancel(cause error) {
	c := t.op.comm
	if t.cancelled == nil {
		t.cancelled = cause
	}
	if !isKnownToAll(cause) {
		c.Revoke(fmt.Errorf("%w: rank %d cancelled %v", fault.ErrRevoked, c.Rank, t.name))
	}
}
