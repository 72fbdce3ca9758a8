package mpi

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Status describes a message that was received or probed.
type Status struct {
	Source, Tag int
	Count       int // elements received, or 1 for an encoded value
}

// Send sends buf to rank dest and returns when buf may be reused. Tags run from
// 0 to 2^31-1. Messages from one sender on one communicator never overtake each
// other.
//
// A message of up to 4 KiB does not wait for its receive while the receiver's
// budget for unexpected messages lasts, and is delivered even after the sender's
// body has returned. A longer one may wait; see the parameter eager_limit.
func Send[T any](c *Comm, buf []T, dest, tag int) error {
	return send(c, buf, dest, tag, &formSend)
}

// Ssend is [Send], but always waits until a receive has matched the message.
func Ssend[T any](c *Comm, buf []T, dest, tag int) error {
	return send(c, buf, dest, tag, &formSsend)
}

// Isend starts a [Send]. The caller must not change buf until it completes.
func Isend[T any](c *Comm, buf []T, dest, tag int) Request {
	return isend(c, buf, dest, tag, &formIsend)
}

// Issend starts an [Ssend]. The caller must not change buf until it completes.
func Issend[T any](c *Comm, buf []T, dest, tag int) Request {
	return isend(c, buf, dest, tag, &formIssend)
}

// Recv receives into buf the first message from source with tag, either of
// which may be a wildcard. The message may be shorter than buf. A longer one
// fills buf and gives [ErrTruncate]; one of another type leaves buf alone and
// gives [ErrType]. Both are consumed.
func Recv[T any](c *Comm, buf []T, source, tag int) (Status, error) {
	return recv(c, buf, source, tag, &formRecv)
}

// Irecv starts a [Recv]. The caller must not use buf until it completes.
func Irecv[T any](c *Comm, buf []T, source, tag int) Request {
	return irecv(c, buf, source, tag, &formIrecv)
}

// Sendrecv sends and receives at once, so that a ring of ranks cannot deadlock.
// Given the same slice twice, it replaces the contents.
func Sendrecv[T any](c *Comm, send []T, dest, sendTag int, recv []T, source, recvTag int) (Status, error) {
	return c.sendrecv(&comm.Send{Call: "Sendrecv", Mode: pml.Send, Bytes: memory.Bytes(send), Count: len(send), Dest: dest, Tag: sendTag}, &comm.Receive{
		Call: "Sendrecv", Mode: pml.Receive, Buf: memory.Bytes(recv), Element: datatype.For[T](), Source: source, Tag: recvTag,
	})
}

// Probe waits for a message that [Recv] would match, and describes it without
// receiving it. Count is in the sender's elements.
func (c *Comm) Probe(source, tag int) (Status, error) {
	return recv[struct{}](c, nil, source, tag, &formProbe)
}

// Iprobe is [Comm.Probe], but reports false instead of waiting.
func (c *Comm) Iprobe(source, tag int) (Status, bool, error) {
	if err := c.checkReceive(source, tag); err != nil {
		return Status{}, false, c.wrap("Iprobe", err)
	}
	status, found, err := c.comm.Iprobe(c.ctx, &comm.Receive{Call: "Iprobe", Mode: pml.Peek, Element: noElement, Source: source, Tag: tag})
	return Status(status), found, err
}

// A form is one of the calls on slices.
type form struct {
	name    string
	mode    pml.Mode
	tracked bool
}

var (
	formSend, formIsend   = form{name: "Send", mode: pml.Send}, form{name: "Isend", mode: pml.Send}
	formSsend, formIssend = form{name: "Ssend", mode: pml.Ssend}, form{name: "Issend", mode: pml.Ssend}
	formRecv, formIrecv   = form{name: "Recv", mode: pml.Receive}, form{name: "Irecv", mode: pml.Receive}
	formProbe             = form{name: "Probe", mode: pml.Probe}
)

func send[T any](c *Comm, buf []T, dest, tag int, f *form) error {
	s := &comm.Send{Call: f.name, Mode: f.mode, Bytes: memory.Bytes(buf), Count: len(buf), Dest: dest, Tag: tag}
	if t := datatype.KeyFor[T]().RecentRaw(); t != nil && c.isPlain(dest, tag) {
		s.Signature = t.Plain
	} else if err := c.checkSliceSend(datatype.For[T](), s); err != nil {
		return c.wrap(s.Call, err)
	}
	return c.comm.Send(c.ctx, s)
}

func isend[T any](c *Comm, buf []T, dest, tag int, f *form) Request {
	s := &comm.Send{Call: f.name, Mode: f.mode, Tracked: f.tracked, Bytes: memory.Bytes(buf), Count: len(buf), Dest: dest, Tag: tag}
	if t := datatype.KeyFor[T]().RecentRaw(); t != nil && c.isPlain(dest, tag) {
		s.Signature = t.Plain
	} else if err := c.checkSliceSend(datatype.For[T](), s); err != nil {
		return c.refuse(s.Call, err)
	}
	return Request(c.comm.Isend(c.ctx, s))
}

func recv[T any](c *Comm, buf []T, source, tag int, f *form) (Status, error) {
	r := &comm.Receive{Call: f.name, Mode: f.mode, Buf: memory.Bytes(buf), Source: source, Tag: tag}
	if t := datatype.KeyFor[T]().RecentRaw(); t != nil && c.isPlain(source, tag) {
		r.Element = t
	} else if err := c.checkSliceReceive(datatype.For[T](), r); err != nil {
		return Status{}, c.wrap(r.Call, err)
	}
	status, err := c.comm.Recv(c.ctx, r)
	return Status(status), err
}

func irecv[T any](c *Comm, buf []T, source, tag int, f *form) Request {
	r := &comm.Receive{Call: f.name, Mode: f.mode, Buf: memory.Bytes(buf), Source: source, Tag: tag}
	if t := datatype.KeyFor[T]().RecentRaw(); t != nil && c.isPlain(source, tag) {
		r.Element = t
	} else if err := c.checkSliceReceive(datatype.For[T](), r); err != nil {
		return c.refuse(r.Call, err)
	}
	return Request(c.comm.Irecv(c.ctx, r))
}

var errOverlap = fmt.Errorf("%w: send and recv must be the same slice or apart", ErrBuffer)

func (c *Comm) sendrecv(s *comm.Send, r *comm.Receive) (Status, error) {
	err := cmp.Or(c.checkSend(s.Dest, s.Tag), c.checkReceive(r.Source, r.Tag), checkElement(r.Element))
	replace := s.Dest != ProcNull && r.Source != ProcNull && memory.Overlap(s.Bytes, r.Buf)
	if err == nil && replace && !memory.Same(s.Bytes, r.Buf) {
		err = errOverlap
	}
	if err != nil {
		return Status{}, c.wrap(s.Call, err)
	}
	s.Signature = r.Element.Plain
	status, err := c.comm.Sendrecv(c.ctx, s, r, replace)
	return Status(status), err
}
