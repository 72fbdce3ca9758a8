package mpi

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
)

var (
	callSendValue, callIsendValue = calls("SendValue", "IsendValue", pml.Send)
	callRecvValue, callIrecvValue = calls("RecvValue", "IrecvValue", pml.Allocate)
)

// SendValue is [Send] for any Go value.
func SendValue[T any](c *Comm, v T, dest, tag int) error {
	_, err := sendValue(c, &v, dest, tag, &callSendValue)
	return err
}

// IsendValue starts a [SendValue]. It copies v before it returns.
func IsendValue[T any](c *Comm, v T, dest, tag int) Request {
	req, _ := sendValue(c, &v, dest, tag, &callIsendValue)
	return req
}

// sendValue is send for any value.
func sendValue[T any](c *Comm, v *T, dest, tag int, call *comm.Call) (Request, error) {
	t := datatype.For[T]()
	m, err := datatype.Encode(t, v)
	if err := cmp.Or(c.checkSend(dest, tag), err); err != nil {
		return c.refuseSend(call, err)
	}
	if call.Form == comm.Nonblocking && t.Form == datatype.RawSlice {
		m.Bytes = bytes.Clone(m.Bytes)
	}
	req, err := c.comm.Send(c.ctx, &comm.Send{Call: call, Bytes: m.Bytes, Count: m.Count, Signature: m.Signature, Dest: dest, Tag: tag})
	return Request(req), err
}

// RecvValue is [Recv] for any Go value. RecvValue[[]T] also receives a plain
// [Send] of a []T, which is how to receive a slice of unknown length. An empty
// Send gives the zero value.
func RecvValue[T any](c *Comm, source, tag int) (T, Status, error) {
	var v T
	r, err := receiveValue(c, &callRecvValue, &v, source, tag)
	if err != nil {
		return v, Status{}, c.wrap(r.Name, err)
	}
	status, err := c.comm.Recv(c.ctx, &r)
	return v, Status(status), err
}

// IrecvValue starts a [RecvValue]. The call that takes the result, Wait or
// Test, sets *dst if it succeeds.
func IrecvValue[T any](c *Comm, dst *T, source, tag int) Request {
	r, err := receiveValue(c, &callIrecvValue, dst, source, tag)
	if err != nil {
		return c.refuse(r.Name, err)
	}
	return Request(c.comm.Irecv(c.ctx, &r))
}

var errNilDst = fmt.Errorf("%w: dst is nil", ErrArg)

// receiveValue returns the receive that sets *dst, and says why that cannot start.
func receiveValue[T any](c *Comm, call *comm.Call, dst *T, source, tag int) (comm.Receive, error) {
	t := datatype.For[T]()
	err := cmp.Or(c.checkReceive(source, tag), t.Err())
	if err == nil && dst == nil {
		err = errNilDst
	}
	decode := func(payload []byte, signature pml.Signature) error {
		switch {
		case len(payload) > 0 && !t.Accepts(signature):
			return ErrType
		case t.Form == datatype.Raw && len(payload) > t.Size:
			return cmp.Or(datatype.Decode(t, payload, signature, dst), ErrTruncate)
		}
		return datatype.Decode(t, payload, signature, dst)
	}
	return comm.Receive{Call: call, Element: t, Source: source, Tag: tag, Decode: decode}, err
}
