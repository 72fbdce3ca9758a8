package comm

import (
	"cmp"
	"context"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
)

// A Send is the checked arguments of one.
type Send struct {
	Call      string
	Mode      pml.Mode
	Tracked   bool // its Request must know whether its result has been taken
	Bytes     []byte
	Count     int // of elements
	Signature pml.Signature
	Dest, Tag int
}

// A Receive is the checked arguments of one, or of a probe.
type Receive struct {
	Call        string
	Mode        pml.Mode
	Buf         []byte
	Element     *datatype.Type
	Source, Tag int
	Decode      Decoder // or nil

	observation *observation // or nil
	refusal     error        // of the instruments
}

// Send returns when the message's buffer may be reused.
func (c *Comm) Send(ctx context.Context, s *Send) error {
	if c.owner.instruments == nil {
		sent, err := c.sendEager(s, false)
		if err != nil {
			return c.Wrap(ctx, s.Call, err)
		} else if sent {
			return nil
		}
	}
	span := c.Span(s.Call)
	_, err := c.owner.finish(c.startSend(ctx, s, false))
	span.End()
	return err
}

// Isend starts a Send. One that is over at once needs no operation.
func (c *Comm) Isend(ctx context.Context, s *Send) Request {
	if c.owner.instruments == nil && !s.Tracked {
		sent, err := c.sendEager(s, true)
		if err != nil {
			return c.Refuse(ctx, s.Call, err)
		} else if sent {
			return Request{rank: c.owner}
		}
	}
	span := c.Span(s.Call)
	req := c.owner.request(c.startSend(ctx, s, true))
	span.End()
	return req
}

// sendEager reports whether it has done all of a send. More is that of actors.Router.SendEager.
func (c *Comm) sendEager(s *Send, more bool) (sent bool, err error) {
	if s.Dest == ProcNull || s.Mode != pml.Send {
		return s.Dest == ProcNull, nil
	}
	var e pml.Envelope
	e.Set(c.ID, s.Signature, c.Rank, s.Tag)
	e.Address(pml.Eager, c.Members.World(s.Dest), min(s.Count, len(s.Bytes))) // elements of no size do not count
	return c.owner.router.SendEager(&e, s.Bytes, more)
}

// startSend returns with the token.
func (c *Comm) startSend(ctx context.Context, s *Send, more bool) *operation {
	r, sent := c.owner, false
	o, err := c.observeSend(s)
	if err == nil {
		sent, err = c.sendEager(s, more)
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, s.Call)
	op.Prepare(s.Mode, s.Bytes)
	op.Count, op.observation = s.Count, o
	if sent || err != nil {
		op.Complete(err)
		return op
	}
	op.Envelope.Set(c.ID, s.Signature, c.Rank, s.Tag)
	r.StartRendezvous(&op.Request, c.Members.World(s.Dest))
	r.Lock()
	return op
}

// Recv waits for a receive or a probe.
func (c *Comm) Recv(ctx context.Context, rc *Receive) (Status, error) {
	if c.owner.instruments != nil {
		return c.instrumentedRecv(ctx, rc)
	}
	return c.owner.finish(c.startReceive(ctx, rc))
}

// Irecv starts a Recv.
func (c *Comm) Irecv(ctx context.Context, rc *Receive) Request {
	if c.owner.instruments != nil {
		return c.instrumentedIrecv(ctx, rc)
	}
	return c.owner.request(c.startReceive(ctx, rc))
}

// Iprobe is Recv in mode Peek, and reports whether it has found a message.
func (c *Comm) Iprobe(ctx context.Context, rc *Receive) (Status, bool, error) {
	defer c.Span(rc.Call).End()
	r := c.owner
	r.Lock()
	r.ArmTasks()
	r.PollOnce()
	r.Unlock()
	op := c.startReceive(ctx, rc)
	absent := op.Err == nil && op.Size < 0
	status, err := r.finish(op)
	if absent {
		r.Yield() // the sender may need this core
		return Status{}, false, nil
	}
	return status, err == nil, err
}

// startReceive returns with the token.
func (c *Comm) startReceive(ctx context.Context, rc *Receive) *operation {
	r := c.owner
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, rc.Call)
	op.Prepare(rc.Mode, rc.Buf)
	op.element, op.decode, op.observation = rc.Element, rc.Decode, rc.observation
	if rc.Source == ProcNull || rc.refusal != nil {
		op.Got.Set(0, 0, ProcNull, pml.AnyTag)
		op.Count, op.Size, op.decode = 0, 0, nil
		op.Complete(rc.refusal)
		return op
	}
	op.Envelope.Set(c.ID, rc.Element.Value, rc.Source, rc.Tag)
	r.Post(&op.Request)
	return op
}

// finish is the rest of a blocking call. It releases the token.
func (r *rank) finish(op *operation) (Status, error) {
	if !op.Done() && !r.WaitBriefly(&op.Request) {
		r.Await(op.ctx, &op.Request)
	}
	status, err := r.take(op, "")
	r.Unlock()
	return status, err
}

// Sendrecv sends and receives at once. If replace is set, both have the same buffer.
func (c *Comm) Sendrecv(ctx context.Context, s *Send, rc *Receive, replace bool) (Status, error) {
	if c.owner.instruments == nil {
		sent, err := c.sendEager(s, false)
		if err != nil {
			return Status{}, c.Wrap(ctx, s.Call, err)
		} else if sent {
			return c.owner.finish(c.startReceive(ctx, rc))
		}
	}
	return c.sendrecvTogether(ctx, s, rc, replace)
}

// sendrecvTogether has a frame of its own, as a rank's stack is deepest in an eager send.
func (c *Comm) sendrecvTogether(ctx context.Context, s *Send, rc *Receive, replace bool) (Status, error) {
	defer c.Span(s.Call).End()
	if replace {
		scratch := TakeScratch()
		defer scratch.Release()
		scratch.bytes = append(scratch.bytes[:0], s.Bytes...)
		s.Bytes = scratch.bytes
	}
	r := c.owner
	c.observeReceive(rc)
	receive := c.startReceive(ctx, rc)
	r.Unlock()
	send := c.startSend(ctx, s, false)
	r.Wait(ctx, []*pml.Request{&receive.Request, &send.Request}, actors.All, actors.SpinAsUsual)
	status, recvErr := r.finish(receive)
	r.Lock()
	_, sendErr := r.finish(send)
	return status, cmp.Or(recvErr, sendErr)
}
