package comm

import (
	"cmp"
	"context"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A Call is one of the point-to-point functions.
type Call struct {
	Name string
	Mode pml.Mode
	Form Form
	// Buffered marks a send that starts its rendezvous from a copy, and is over then.
	Buffered bool
}

// A Form says how a call ends.
type Form uint8

// The forms. From Nonblocking on, the user gets the Request.
const (
	Blocking Form = iota
	Part          // it is one step of a Sendrecv or an Iprobe, which times itself
	Nonblocking
	Persistent // its Request must know whether its result has been taken
)

// A Send is the checked arguments of one.
type Send struct {
	*Call
	Bytes     []byte
	Map       *typemap.Map // of a view that is not contiguous
	Count     int          // of elements
	Signature pml.Signature
	Dest, Tag int

	observation *observation // or nil
}

// Data returns what is sent.
func (s *Send) Data() typemap.Buffer { return typemap.Buffer{Bytes: s.Bytes, Map: s.Map} }

// A Receive is the checked arguments of one, or of a probe.
type Receive struct {
	*Call
	Buf         []byte
	Map         *typemap.Map // of a view that is not contiguous
	Element     *datatype.Type
	Source, Tag int
	Decode      Decoder // or nil

	observation *observation // or nil
}

// Data returns where the message goes.
func (rc *Receive) Data() typemap.Buffer { return typemap.Buffer{Bytes: rc.Buf, Map: rc.Map} }

// Send returns the result of a Blocking send, and the request of any other. One that has
// succeeded at once needs no operation, unless somebody keeps track of it.
func (c *Comm) Send(ctx context.Context, s *Send) (Request, error) {
	if c.owner.instruments != nil && s.observation == nil {
		return c.instrumentedSend(ctx, s)
	}
	sent, err := s.Dest == ProcNull, error(nil)
	if !sent && s.Mode == pml.Send {
		var e pml.Envelope
		e.Set(c.ID, s.Signature, c.Rank, s.Tag)
		e.Address(pml.Eager, c.Members.World(s.Dest), min(s.Count, s.Data().Size())) // elements of no size do not count
		sent, err = c.owner.router.SendEager(&e, s.Data(), s.Form >= Nonblocking)
	}
	if !sent || err != nil || s.Form == Persistent || s.observation != nil {
		return c.sendOperation(ctx, s, sent, err)
	}
	return Request{rank: c.owner}, nil
}

// sendOperation is Send for one that needs an operation: it is over with err, or else a rendezvous.
func (c *Comm) sendOperation(ctx context.Context, s *Send, over bool, err error) (Request, error) {
	r := c.owner
	if s.Buffered && !over {
		over, err = true, c.sendBuffered(s)
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, s.Name)
	op.PrepareData(s.Mode, s.Data())
	op.Count, op.Awaited, op.observation = s.Count, s.Form == Blocking, s.observation
	if over {
		op.Complete(err)
	} else {
		op.Envelope.Set(c.ID, s.Signature, c.Rank, s.Tag)
		r.StartRendezvous(&op.Request, c.Members.World(s.Dest))
		r.Lock()
	}
	switch s.Form {
	case Blocking:
		_, err = r.finish(op)
		return Request{}, err
	case Part:
		r.Unlock()
		return Request{op: op}, nil
	default:
		return r.request(op), nil
	}
}

// Recv waits for a receive or a probe.
func (c *Comm) Recv(ctx context.Context, rc *Receive) (Status, error) {
	return c.owner.finish(c.startReceive(ctx, rc))
}

// Irecv starts a Recv.
func (c *Comm) Irecv(ctx context.Context, rc *Receive) Request {
	return c.owner.request(c.startReceive(ctx, rc))
}

// Iprobe is Recv in mode Peek, and reports whether it has found a message.
func (c *Comm) Iprobe(ctx context.Context, rc *Receive) (Status, bool, error) {
	defer c.Span(rc.Name).End()
	r := c.owner
	r.Lock()
	r.ArmTasks()
	r.Test(nil)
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
	if r.instruments != nil && rc.observation == nil {
		return c.instrumentedReceive(ctx, rc)
	}
	r.Lock()
	op := r.newOperation()
	op.prepare(ctx, c, rc.Name)
	op.PrepareData(rc.Mode, rc.Data())
	op.element, op.decode, op.Awaited, op.observation = rc.Element, rc.Decode, rc.Form == Blocking, rc.observation
	if rc.Source == ProcNull {
		op.Got.Set(0, 0, ProcNull, pml.AnyTag)
		op.Count, op.Size, op.decode = 0, 0, nil
		op.Complete(nil)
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
	status, err := r.take(Request{r, op, op.generation.Load()}, "")
	r.Unlock()
	return status, err
}

// Sendrecv sends and receives at once. If replace is set, both have the same buffer.
func (c *Comm) Sendrecv(ctx context.Context, s *Send, rc *Receive, replace bool) (Status, error) {
	defer c.Span(s.Name).End()
	if replace {
		scratch := TakeScratch()
		defer scratch.Release()
		scratch.bytes = s.Data().Whole().Packed(scratch.bytes)
		s.Bytes, s.Map = scratch.bytes, nil
	}
	req, _ := c.Send(ctx, s)
	r, send := c.owner, req.op
	if send == nil {
		return r.finish(c.startReceive(ctx, rc))
	}
	var status Status
	var err error
	if !send.Done() || send.Err == nil {
		receive := c.startReceive(ctx, rc)
		r.Wait(ctx, []*pml.Request{&receive.Request, &send.Request}, actors.All, actors.SpinAsUsual)
		status, err = r.finish(receive)
	}
	r.Lock()
	_, sendErr := r.finish(send)
	return status, cmp.Or(err, sendErr)
}
