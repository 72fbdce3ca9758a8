package comm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/race"
)

// A task is the part of an operation that runs a non-blocking collective. It stays with the
// operation while the same rank reuses that. Its steps run on whichever goroutine has started or resumed it.
type task struct {
	owner      *rank
	op         *operation
	name       collectives.Name
	identity   pml.Collective
	scheduled  *actors.Task
	collective *collective // belongs to that goroutine
	cancelled  error       // the cause
}

// Start starts a non-blocking collective, and takes its steps up to the first that would wait.
func (c *Comm) Start(ctx context.Context, a *collectives.Arguments) Request {
	if race.Enabled {
		c.showWrites(a)
	}
	r, d := c.owner, &a.Description
	var o *observation
	var err error
	if r.instruments != nil {
		defer c.Span(d.Name.String()).End()
		o, err = c.observeCollective(a)
		if err == nil && r.checksOrder() {
			err = sequence{comm: c}.enter(d.Name.String(), false)
		}
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, "")
	op.Prepare(pml.Task, nil)
	if op.task == nil || op.task.owner != r {
		t := &task{owner: r, op: op}
		op.task, t.scheduled = t, r.NewTask(func() { t.run((*collectives.Call).Advance) })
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
	t.collective = c.newCollective(ctx, d, t.identity.Sequence, isSmall(a))
	if o != nil {
		t.collective.compareBuffers(o)
	}
	t.run(func(call *collectives.Call) { call.Start(a) })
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
	t.identity = pml.Collective{Sequence: c.openCollective(), Digest: d.Signature()}
	t.scheduled.Begin()
	return nil
}

// run takes some steps, and then suspends or ends the task. An operator's panic ends the job, but
// not the goroutine, which may be anybody's. The caller holds no token.
func (t *task) run(steps func(*collectives.Call)) {
	k, returned := t.collective, false
	defer func() {
		if !returned {
			k.unwind(recover())
		}
		if k.call.Done() {
			t.end(k.end())
			return
		}
		t.owner.Lock()
		t.scheduled.Suspend(k.pending())
		t.owner.Unlock()
	}()
	steps(&k.call)
	returned = true
}

func (t *task) end(err error) {
	c := t.op.comm
	c.owner.Lock()
	if t.cancelled != nil && errors.Is(err, fault.ErrRevoked) {
		err = t.cancelled
	}
	c.closeCollective(t.identity.Sequence)
	t.scheduled.End()
	t.collective = nil
	t.op.Complete(err)
	c.owner.Unlock()
}

// advance takes the steps that need no waiting, unless another goroutine is running the task, and
// reports whether it has. The caller of this and of the following methods holds the token, and
// the task has not ended.
func (t *task) advance() bool {
	r := t.owner
	if !t.scheduled.Resume() {
		return false
	}
	r.ArmTasks()
	r.Unlock()
	t.run((*collectives.Call).Advance)
	r.Lock()
	return true
}

// await returns once the collective has ended.
func (t *task) await() {
	r := t.owner
	if !t.scheduled.Resume() {
		r.Wait(endless, []*pml.Request{&t.op.Request}, actors.All, actors.SpinAsUsual)
		return
	}
	r.Unlock()
	t.run((*collectives.Call).Finish)
	r.Lock()
}

// cancel revokes the communicator, which fails the collective's requests.
func (t *task) cancel(cause error) {
	c := t.op.comm
	t.cancelled = cmp.Or(t.cancelled, cause)
	if errors.Is(cause, context.DeadlineExceeded) {
		_ = c.leave(t.name, cause)
	} else if !isKnownToAll(cause) && c.Failure(c.Rank) == nil {
		c.Revoke(fmt.Errorf("%w: rank %d cancelled %v", fault.ErrRevoked, c.Rank, t.name))
	}
}
