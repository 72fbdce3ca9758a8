package mpi

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A Status describes a message that was received or probed.
type Status struct {
	Source, Tag int
	Count       int // elements received, or 1 for an encoded value
}

// Send sends buf to rank dest and returns when buf may be reused. Tags run from 0 to 2^31-1. Messages
// from one sender on one communicator never overtake each other.
//
// A message of up to eager_limit bytes does not wait for its receive, as long as the receiving process
// has room for it under the parameter unexpected_limit. Such a message is delivered even after the
// sender's body has returned. Any other message waits for its receive. By default eager_limit is 4 KiB
// within a process. Between processes it is 4 to 128 KiB, depending on the transport.
func Send[T any](c *Comm, buf []T, dest, tag int) error {
	_, err := send(c, buf, dest, tag, &callSend)
	return err
}

// Ssend is [Send], but always waits until a receive has matched the message.
func Ssend[T any](c *Comm, buf []T, dest, tag int) error {
	_, err := send(c, buf, dest, tag, &callSsend)
	return err
}

// Isend starts a [Send]. The caller must not change buf until it completes.
func Isend[T any](c *Comm, buf []T, dest, tag int) Request {
	req, _ := send(c, buf, dest, tag, &callIsend)
	return req
}

// Issend starts an [Ssend]. The caller must not change buf until it completes.
func Issend[T any](c *Comm, buf []T, dest, tag int) Request {
	req, _ := send(c, buf, dest, tag, &callIssend)
	return req
}

// Recv receives into buf the first message from source with tag, either of
// which may be a wildcard. The message may be shorter than buf. A longer one
// fills buf and gives [ErrTruncate]; one of another type leaves buf alone and
// gives [ErrType]. Both are consumed.
func Recv[T any](c *Comm, buf []T, source, tag int) (Status, error) {
	return recv(c, buf, source, tag, &callRecv)
}

// Irecv starts a [Recv]. The caller must not use buf until it completes.
func Irecv[T any](c *Comm, buf []T, source, tag int) Request {
	return irecv(c, buf, source, tag, &callIrecv)
}

// Sendrecv sends and receives at once, so that a ring of ranks cannot deadlock.
// Given the same slice twice, it replaces the contents.
func Sendrecv[T any](c *Comm, send []T, dest, sendTag int, recv []T, source, recvTag int) (Status, error) {
	return c.sendrecv(&comm.Send{Call: &callSendrecvSend, Bytes: memory.Bytes(send), Count: len(send), Dest: dest, Tag: sendTag}, &comm.Receive{
		Call: &callSendrecvRecv, Buf: memory.Bytes(recv), Element: datatype.For[T](), Source: source, Tag: recvTag,
	})
}

// Probe waits for a message that [Recv] would match, and describes it without
// receiving it. Count is in the sender's elements.
func (c *Comm) Probe(source, tag int) (Status, error) {
	return recv[struct{}](c, nil, source, tag, &callProbe)
}

// Iprobe is [Comm.Probe], but reports false instead of waiting.
func (c *Comm) Iprobe(source, tag int) (Status, bool, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return Status{}, false, c.wrap("Iprobe", err)
	}
	status, found, err := c.comm.Iprobe(c.ctx, &comm.Receive{Call: &callIprobe, Element: datatype.For[struct{}](), Source: source, Tag: tag})
	return Status(status), found, err
}

var (
	callSend, callIsend   = calls("Send", "Isend", pml.Send)
	callSsend, callIssend = calls("Ssend", "Issend", pml.Ssend)
	callRecv, callIrecv   = calls("Recv", "Irecv", pml.Receive)
	callProbe             = comm.Call{Name: "Probe", Mode: pml.Probe}
	callIprobe            = comm.Call{Name: "Iprobe", Mode: pml.Peek, Form: comm.Part}
	callSendrecvSend      = comm.Call{Name: "Sendrecv", Mode: pml.Send, Form: comm.Part}
	callSendrecvRecv      = comm.Call{Name: "Sendrecv", Mode: pml.Receive, Form: comm.Part}
)

func calls(blocking, nonblocking string, mode pml.Mode) (_, _ comm.Call) {
	return comm.Call{Name: blocking, Mode: mode}, comm.Call{Name: nonblocking, Mode: mode, Form: comm.Nonblocking}
}

// send returns the result of a blocking call, and the request of any other.
func send[T any](c *Comm, buf []T, dest, tag int, call *comm.Call) (Request, error) {
	t := datatype.KeyFor[T]().RecentRaw()
	if t == nil || !c.isPlain(dest, tag) {
		t = datatype.For[T]()
		if err := cmp.Or(c.checkSend(dest, tag), checkElement(t)); err != nil {
			return c.refuseSend(call, err)
		}
	}
	req, err := c.comm.Send(c.ctx, &comm.Send{Call: call, Bytes: memory.Bytes(buf), Count: len(buf), Signature: t.Plain, Dest: dest, Tag: tag})
	return Request(req), err
}

// refuseSend is send for one that cannot start.
func (c *Comm) refuseSend(call *comm.Call, err error) (Request, error) {
	if call.Form == comm.Blocking {
		return Request{}, c.wrap(call.Name, err)
	}
	return c.refuse(call.Name, err), nil
}

func recv[T any](c *Comm, buf []T, source, tag int, call *comm.Call) (Status, error) {
	t := datatype.KeyFor[T]().RecentRaw()
	if t == nil || !c.isPlain(source, tag) {
		t = datatype.For[T]()
		if err := cmp.Or(c.checkReceive(source, tag), checkElement(t)); err != nil {
			return Status{}, c.wrap(call.Name, err)
		}
	}
	status, err := c.comm.Recv(c.ctx, &comm.Receive{Call: call, Buf: memory.Bytes(buf), Element: t, Source: source, Tag: tag})
	return Status(status), err
}

func irecv[T any](c *Comm, buf []T, source, tag int, call *comm.Call) Request {
	t := datatype.KeyFor[T]().RecentRaw()
	if t == nil || !c.isPlain(source, tag) {
		t = datatype.For[T]()
		if err := cmp.Or(c.checkReceive(source, tag), checkElement(t)); err != nil {
			return c.refuse(call.Name, err)
		}
	}
	return Request(c.comm.Irecv(c.ctx, &comm.Receive{Call: call, Buf: memory.Bytes(buf), Element: t, Source: source, Tag: tag}))
}

var errOverlap = fmt.Errorf("%w: send and recv must be the same slice or view, or apart", ErrBuffer)

func (c *Comm) sendrecv(s *comm.Send, r *comm.Receive) (Status, error) {
	err := cmp.Or(c.checkSend(s.Dest, s.Tag), c.checkReceive(r.Source, r.Tag), checkElement(r.Element))
	replace := s.Dest != ProcNull && r.Source != ProcNull && typemap.Overlap(s.Data(), r.Data())
	if err == nil && replace && !typemap.Same(s.Data(), r.Data()) {
		err = errOverlap
	}
	if err != nil {
		return Status{}, c.wrap(s.Name, err)
	}
	s.Signature = r.Element.Plain
	status, err := c.comm.Sendrecv(c.ctx, s, r, replace)
	return Status(status), err
}
