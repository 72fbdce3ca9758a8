package mpi

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
)

// SendValue is [Send] for any Go value.
func SendValue[T any](c *Comm, v T, dest, tag int) error {
	defer c.span("SendValue").end()
	m, err := encode(&v)
	if err = cmp.Or(c.checkSend(dest, tag), err); err != nil {
		return c.wrap("SendValue", err)
	}
	m.attended = true
	_, err = c.startSend("SendValue", pml.Send, &m, dest, tag).finish()
	return err
}

// IsendValue starts a [SendValue]. It copies v before it returns.
func IsendValue[T any](c *Comm, v T, dest, tag int) Request {
	defer c.span("IsendValue").end()
	m, err := encode(&v)
	if err = cmp.Or(c.checkSend(dest, tag), err); err != nil {
		return c.completed("IsendValue", err).request()
	}
	if datatype.For[T]().Form == datatype.RawSlice {
		m.bytes = bytes.Clone(m.bytes)
	}
	return c.startSend("IsendValue", pml.Send, &m, dest, tag).request()
}

// RecvValue is [Recv] for any Go value. RecvValue[[]T] also receives a plain
// [Send] of a []T, which is how to receive a slice of unknown length. An empty
// Send gives the zero value.
func RecvValue[T any](c *Comm, source, tag int) (T, Status, error) {
	defer c.span("RecvValue").end()
	var v T
	status, err := receiveValue(c, "RecvValue", &v, source, tag).finish()
	return v, status, err
}

// IrecvValue starts a [RecvValue]. The call that takes the result, Wait or
// Test, sets *dst if it succeeds.
func IrecvValue[T any](c *Comm, dst *T, source, tag int) Request {
	defer c.span("IrecvValue").end()
	return receiveValue(c, "IrecvValue", dst, source, tag).request()
}

func encode[T any](v *T) (message, error) {
	m, err := datatype.Encode(datatype.For[T](), v)
	return message{bytes: m.Bytes, count: m.Count, signature: m.Signature}, err
}

var errNilDst = fmt.Errorf("%w: dst is nil", ErrArg)

func receiveValue[T any](c *Comm, call string, dst *T, source, tag int) *operation {
	t := datatype.For[T]()
	err := cmp.Or(c.checkReceive(source, tag), t.Err())
	if err == nil && dst == nil {
		err = errNilDst
	}
	if err != nil {
		return c.completed(call, err)
	}
	op := c.startReceive(call, pml.Allocate, nil, t, source, tag)
	if source == ProcNull {
		return op
	}
	op.decode = func(op *operation) error {
		switch {
		case op.Size > 0 && !t.Accepts(op.Got.Signature()):
			return ErrType
		case t.Form == datatype.Raw && op.Size > t.Size:
			return cmp.Or(datatype.Decode(t, op.Buf, op.Got.Signature(), dst), ErrTruncate)
		}
		return datatype.Decode(t, op.Buf, op.Got.Signature(), dst)
	}
	return op
}
