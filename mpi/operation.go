package mpi

import (
	"fmt"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
)

// A Status describes a message that was received or probed.
type Status struct {
	Source, Tag int
	Count       int // elements received, or 1 for an encoded value
}

var (
	noMessage = Status{Source: ProcNull, Tag: AnyTag}  // of a receive from ProcNull
	noRequest = Status{Source: AnySource, Tag: AnyTag} // MPI's empty status
)

// An operation is one send, receive, probe or non-blocking collective.
type operation struct {
	pml.Request
	comm        *Comm
	call        string
	element     *datatype.Type         // of a receive
	decode      func(*operation) error // of a value, run by whoever takes the result
	observation *observation           // or nil
	next        *operation             // in a rank's stock
	task        *task                  // in use if the mode is Task

	burst bool // it is an eager send, whose result ends a burst

	// These are its job's and never change, so a spent Request may read them.
	instrumented bool
	misuses      *misuseLog

	// life counts in its high half the results that Requests have taken, and
	// in its low half the goroutines that are using the operation through one.
	// Whoever leaves last once the result is taken puts it back in the pool.
	life atomic.Uint64
	done atomic.Pointer[chan struct{}]
}

func (c *Comm) newOperation(call string, mode pml.Mode, buf []byte) *operation {
	var op *operation
	if c.exists() {
		op = c.pools.takeOperation()
	}
	if op == nil {
		op = &operation{instrumented: c.isInstrumented()}
		op.Owner = op
		if op.instrumented {
			op.misuses = c.pools.misuses
		}
	}
	op.comm, op.call = c, call
	op.Prepare(mode, buf)
	return op
}

// Purpose implements pml.Owner.
func (op *operation) Purpose() pml.Purpose {
	p := pml.Purpose{Call: op.call, Comm: op.comm.comm.ID, Members: op.comm.comm.Members, Context: op.comm.ctx}
	if op.Mode == pml.Task {
		p.Call, p.Collective = op.task.name.String(), op.task.identity
	}
	return p
}

// completed returns an operation that has completed with err, which may be nil.
func (c *Comm) completed(call string, err error) *operation {
	op := c.newOperation(call, pml.Send, nil)
	op.Complete(err)
	return op
}

func (op *operation) recycle() {
	if c := op.comm; c.exists() {
		c.comm.Actor.Retire(&op.Request)
		if op.done.Load() != nil {
			op.done.Store(nil)
		}
		op.comm, op.decode, op.observation, op.Buf, op.burst = nil, nil, nil, nil, false
		c.pools.restock(op, op, 1)
	}
}

// A message is what a send has to say.
type message struct {
	bytes     []byte
	count     int
	signature pml.Signature
	attended  bool // the call is a blocking one
}

// startSend starts a send whose arguments have been checked.
func (c *Comm) startSend(call string, mode pml.Mode, m *message, dest, tag int) *operation {
	if dest == ProcNull {
		return c.completed(call, nil)
	}
	op := c.newOperation(call, mode, m.bytes)
	op.Count, op.Attended = m.count, m.attended
	op.Envelope.Set(c.comm.ID, m.signature, c.comm.Rank, tag)
	if c.instruments != nil {
		if err := op.observeMessage(dest, tag); err != nil {
			op.Complete(err)
			return op
		}
	}
	c.comm.Actor.StartSend(&op.Request, c.comm.World(dest))
	return op
}

// sendEager is all of a checked send that needs no operation. It reports
// whether this one was such.
func (c *Comm) sendEager(m *message, dest, tag int) (bool, error) {
	if dest == ProcNull {
		return true, nil
	}
	var e pml.Envelope
	e.Set(c.comm.ID, m.signature, c.comm.Rank, tag)
	return c.comm.Actor.SendEager(&e, c.comm.World(dest), m.bytes, m.count, false)
}

// startReceive starts a receive or probe whose arguments have been checked.
func (c *Comm) startReceive(call string, mode pml.Mode, buf []byte, t *datatype.Type, source, tag int) *operation {
	op := c.newOperation(call, mode, buf)
	op.element = t
	var signature pml.Signature
	if t != nil {
		signature = t.Value
	}
	if source == ProcNull {
		op.Got.Set(0, 0, noMessage.Source, noMessage.Tag)
		op.Complete(nil)
		return op
	}
	op.Envelope.Set(c.comm.ID, signature, source, tag)
	if c.instruments != nil {
		if err := op.observeMessage(c.comm.Rank, tag); err != nil {
			op.Complete(err)
			return op
		}
	}
	c.comm.Actor.StartReceive(&op.Request)
	return op
}

func (op *operation) wait() {
	switch {
	case op.Done():
	case op.Mode == pml.Task:
		op.comm.comm.Actor.Relieve(&op.task.errand)
		op.comm.comm.Actor.Join(endless, &op.Request)
	default:
		op.comm.comm.Actor.Wait(op.comm.ctx, &op.Request)
	}
}

// finish is the rest of a blocking call.
func (op *operation) finish() (Status, error) { return op.finishIn("") }

// finishIn is finish for the call, such as Wait, that takes a request's result.
func (op *operation) finishIn(taker string) (Status, error) {
	op.wait()
	status, err := op.result(taker)
	op.recycle()
	return status, err
}

// result returns the outcome of an operation that is done.
func (op *operation) result(taker string) (Status, error) {
	err := op.Err
	if op.burst {
		op.comm.comm.Actor.EndBursts()
	}
	if op.observation != nil {
		err = op.conclude(err)
	}
	if op.Mode <= pml.Ssend || op.Mode == pml.Task {
		if err != nil {
			err = op.wrap(taker, err)
		}
		return Status{}, err
	}
	status := Status{op.Got.Source(), op.Got.Tag(), op.Count}
	if err == nil && op.decode != nil {
		err = op.decode(op)
	}
	if err != nil {
		status, err = op.explain(status, err)
		return status, op.wrap(taker, err)
	}
	return status, nil
}

// wrap names the call that started the operation, after the taker of its result if any.
func (op *operation) wrap(taker string, err error) error {
	call := op.call
	if op.Mode == pml.Task {
		call = op.task.name.String()
	}
	if taker != "" {
		call = taker + " for " + call
	}
	return op.comm.wrap(call, err)
}

// explain spells out the bare errors that say a message did not fit its receive.
//
//nolint:errorlint // wrapped ones are explained already
func (op *operation) explain(status Status, err error) (Status, error) {
	from := fmt.Sprintf("the message from rank %d with tag %d", status.Source, status.Tag)
	switch err {
	case ErrType:
		status.Count = 0
		err = fmt.Errorf("%w: %s holds %s, not %v", err, from, datatype.Describe(op.Got.Signature()), op.element.Type)
	case ErrTruncate:
		room := 1
		if op.Mode != pml.Allocate {
			room = len(op.Buf) / op.element.Size
		}
		err = fmt.Errorf("%w: %s has %d elements and the buffer has room for %d", err, from, status.Count, room)
		status.Count = room
	default:
		status = Status{}
	}
	return status, err
}
