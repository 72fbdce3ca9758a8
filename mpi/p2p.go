package mpi

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// Send sends buf to rank dest and returns when buf may be reused. Tags run from
// 0 to 2^31-1. Messages from one sender on one communicator never overtake each
// other.
//
// A message of up to 4 KiB does not wait for its receive while the receiver's
// budget for unexpected messages lasts, and is delivered even after the sender's
// body has returned. A longer one may wait; see the parameter eager_limit.
func Send[T any](c *Comm, buf []T, dest, tag int) error {
	return c.send("Send", pml.Send, datatype.For[T](), memory.Bytes(buf), len(buf), dest, tag)
}

// Ssend is [Send], but always waits until a receive has matched the message.
func Ssend[T any](c *Comm, buf []T, dest, tag int) error {
	return c.send("Ssend", pml.Ssend, datatype.For[T](), memory.Bytes(buf), len(buf), dest, tag)
}

// Isend starts a [Send]. The caller must not change buf until it completes.
func Isend[T any](c *Comm, buf []T, dest, tag int) Request {
	return c.isend("Isend", pml.Send, datatype.For[T](), memory.Bytes(buf), len(buf), dest, tag)
}

// Issend starts an [Ssend]. The caller must not change buf until it completes.
func Issend[T any](c *Comm, buf []T, dest, tag int) Request {
	return c.isend("Issend", pml.Ssend, datatype.For[T](), memory.Bytes(buf), len(buf), dest, tag)
}

// Recv receives into buf the first message from source with tag, either of
// which may be a wildcard. The message may be shorter than buf. A longer one
// fills buf and gives [ErrTruncate]; one of another type leaves buf alone and
// gives [ErrType]. Both are consumed.
func Recv[T any](c *Comm, buf []T, source, tag int) (Status, error) {
	return c.recv(datatype.For[T](), memory.Bytes(buf), source, tag)
}

// Irecv starts a [Recv]. The caller must not use buf until it completes.
func Irecv[T any](c *Comm, buf []T, source, tag int) Request {
	return c.irecv("Irecv", datatype.For[T](), memory.Bytes(buf), source, tag)
}

// Sendrecv sends and receives at once, so that a ring of ranks cannot deadlock.
// Given the same slice twice, it replaces the contents.
func Sendrecv[T any](c *Comm, send []T, dest, sendTag int, recv []T, source, recvTag int) (Status, error) {
	t := datatype.For[T]()
	return c.sendrecv(t, &message{memory.Bytes(send), len(send), t.Plain, true}, dest, sendTag, memory.Bytes(recv), source, recvTag)
}

// Probe waits for a message that [Recv] would match, and describes it without
// receiving it. Count is in the sender's elements.
func (c *Comm) Probe(source, tag int) (Status, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return Status{}, c.wrap("Probe", err)
	}
	defer c.span("Probe").end()
	return c.startReceive("Probe", pml.Probe, nil, nil, source, tag).finish()
}

// Iprobe is [Comm.Probe], but reports false instead of waiting.
func (c *Comm) Iprobe(source, tag int) (Status, bool, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return Status{}, false, c.wrap("Iprobe", err)
	}
	defer c.span("Iprobe").end()
	op := c.startReceive("Iprobe", pml.Peek, nil, nil, source, tag)
	if op.wait(); op.Size < 0 {
		_, _ = op.finish() // there is no message, and no error
		runtime.Gosched()  // the sender may need this core
		return Status{}, false, nil
	}
	status, err := op.finish()
	return status, err == nil, err
}

func (c *Comm) send(call string, mode pml.Mode, t *datatype.Type, buf []byte, count, dest, tag int) error {
	if err := c.checkSend(dest, tag); err != nil || t.Form != datatype.Raw {
		return c.wrap(call, cmp.Or(err, checkElement(t)))
	}
	m := message{buf, count, t.Plain, true}
	if mode == pml.Send && c.instruments == nil {
		if sent, err := c.sendEager(&m, dest, tag); err != nil {
			return c.wrap(call, err)
		} else if sent {
			return nil
		}
	}
	s := c.span(call)
	_, err := c.startSend(call, mode, &m, dest, tag).finish()
	s.end()
	return err
}

func (c *Comm) recv(t *datatype.Type, buf []byte, source, tag int) (Status, error) {
	if err := c.checkReceive(source, tag); err != nil || t.Form != datatype.Raw {
		return Status{}, c.wrap("Recv", cmp.Or(err, checkElement(t)))
	}
	if c.instruments == nil {
		return c.recvBytes("Recv", t, buf, source, tag)
	}
	s := c.span("Recv")
	status, err := c.startReceive("Recv", pml.Receive, buf, t, source, tag).finish()
	s.end()
	return status, err
}

// recvBytes is a blocking receive whose arguments have been checked.
func (c *Comm) recvBytes(call string, t *datatype.Type, buf []byte, source, tag int) (Status, error) {
	var e pml.Envelope
	if e.Set(c.comm.ID, t.Plain, source, tag); source != ProcNull && t.Size > 0 && c.comm.Actor.Take(&e, buf) {
		return Status{e.Source(), e.Tag(), e.Count()}, nil
	}
	return c.startReceive(call, pml.Receive, buf, t, source, tag).finish()
}

func (c *Comm) isend(call string, mode pml.Mode, t *datatype.Type, buf []byte, count, dest, tag int) Request {
	if err := c.checkSend(dest, tag); err != nil || t.Form != datatype.Raw {
		return c.completed(call, cmp.Or(err, checkElement(t))).request()
	}
	if mode == pml.Send && c.instruments == nil && dest != ProcNull {
		var e pml.Envelope
		e.Set(c.comm.ID, t.Plain, c.comm.Rank, tag)
		if sent, err := c.comm.Actor.SendEager(&e, c.comm.World(dest), buf, count, true); sent {
			op := c.pools.takeOperation() // which is done already
			if op == nil {
				op = c.completed(call, err)
			}
			op.comm, op.call, op.Mode, op.Err, op.burst = c, call, pml.Send, err, true
			return op.handle(c.comm.Actor.World())
		}
	}
	s := c.span(call)
	r := c.startSend(call, mode, &message{buf, count, t.Plain, false}, dest, tag).request()
	s.end()
	return r
}

func (c *Comm) irecv(call string, t *datatype.Type, buf []byte, source, tag int) Request {
	if err := c.checkReceive(source, tag); err != nil || t.Form != datatype.Raw {
		return c.completed(call, cmp.Or(err, checkElement(t))).request()
	}
	if c.instruments == nil && c.ctx == nil {
		return c.startReceive(call, pml.Receive, buf, t, source, tag).handle(c.comm.Actor.World())
	}
	s := c.span(call)
	r := c.startReceive(call, pml.Receive, buf, t, source, tag).request()
	s.end()
	return r
}

// sendrecv keeps its frame small, as a rank's stack is deepest in its eager send.
func (c *Comm) sendrecv(t *datatype.Type, m *message, dest, sendTag int, buf []byte, source, recvTag int) (Status, error) {
	replace, err := c.checkSendrecv(t, m.bytes, dest, sendTag, buf, source, recvTag)
	sent := false
	if err == nil && c.instruments == nil {
		sent, err = c.sendEager(m, dest, sendTag)
	}
	switch {
	case err != nil:
		return Status{}, c.wrap("Sendrecv", err)
	case sent:
		return c.recvBytes("Sendrecv", t, buf, source, recvTag)
	}
	return c.sendrecvTogether(t, m, dest, sendTag, buf, source, recvTag, replace)
}

// checkSendrecv says why the call cannot start, or whether it replaces its buffer.
func (c *Comm) checkSendrecv(t *datatype.Type, send []byte, dest, sendTag int, recv []byte, source, recvTag int) (bool, error) {
	if err := cmp.Or(c.checkSend(dest, sendTag), c.checkReceive(source, recvTag), checkElement(t)); err != nil {
		return false, err
	}
	replace := dest != ProcNull && source != ProcNull && memory.Overlap(send, recv)
	if replace && !memory.Same(send, recv) {
		return false, fmt.Errorf("%w: send and recv must be the same slice or apart", ErrBuffer)
	}
	return replace, nil
}

func (c *Comm) sendrecvTogether(t *datatype.Type, m *message, dest, sendTag int, buf []byte, source, recvTag int, replace bool) (Status, error) {
	const call = "Sendrecv"
	defer c.span(call).end()
	if replace {
		spare := c.pools.takeSpare()
		defer c.pools.spares.Put(spare)
		spare.bytes = append(spare.bytes[:0], m.bytes...)
		m = &message{spare.bytes, m.count, m.signature, true}
	}
	receive := c.startReceive(call, pml.Receive, buf, t, source, recvTag)
	send := c.startSend(call, pml.Send, m, dest, sendTag)
	c.comm.Actor.WaitAll(c.ctx, []*pml.Request{&receive.Request, &send.Request})
	status, recvErr := receive.finish()
	_, sendErr := send.finish()
	return status, cmp.Or(recvErr, sendErr)
}
