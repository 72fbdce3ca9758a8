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

// SendValue is [Send] for any Go value. The rules below hold for every value form.
//
// The receiver gets a copy that is reflect.DeepEqual to v, or else the call fails with [ErrType]. The
// few exceptions are listed below. A value without pointers, or a slice of such values, is sent as
// memory, even if it has unexported fields or a marshaller. (A marshaller is a GobEncode method or,
// failing that, a MarshalBinary method.) Any other value is encoded.
//
// # What the copy preserves
//
//   - Nil and empty slices and maps, nil pointers and interfaces, and pointers to zero arrive as they
//     were sent.
//   - Floats and complex numbers keep their bits, including -0 and NaNs.
//   - Pointers, slices and maps that share memory are sent once and share it in the copy. That includes
//     cycles, overlapping slices, and pointers to an element or a field of another part.
//   - A slice arrives without spare capacity, so append overwrites nothing.
//   - An interface keeps its dynamic type: T stays T, and *T stays *T.
//   - A time.Time or *time.Location keeps all the rules of its zone, so the receiver needs no tzdata. A
//     time in Local arrives in the receiver's Local if that has the same name and rules, and otherwise
//     in a copy of the sender's. A monotonic clock reading is kept only within the sender's OS process.
//   - A type with a marshaller arrives as its own methods decode it, and a pointer into it leads to a
//     separate copy. A struct that only inherits a marshaller, say from a time.Time, is sent field by
//     field.
//
// Sharing is preserved within one value, and not between the values of a [ScatterValue] or an
// [AlltoallValue]. A struct that is passed by value is already a copy, so pass &v if its parts point
// back to v. A string is sent each time that it occurs. So is a value in an interface, unless it holds
// interfaces itself.
//
// As in package gob, no marshaller is called for the elements of a slice of bytes, such as []Level with
// "type Level uint8", and a pointer to such an element leads to a separate copy. A marshaller with a
// value receiver is not called for a struct field that is zero.
//
// # Copies that DeepEqual may reject
//
//   - A marshaller may lose something. url.URL{Host: "h", Path: "p"} arrives with the path "/p", and a
//     big.Int that has become 0 arrives with nil digits.
//   - A time from another OS process has no monotonic reading.
//   - A NaN is not equal to itself.
//   - Every entry of a map arrives, but keys that hold pointers are not == to the originals. Nor are
//     keys that hold times from another OS process, unless those are in UTC, in a Local that both
//     processes have, or in an unnamed zone of whole hours.
//
// # Interfaces
//
// A named type in an interface must be given to gob.Register or gob.RegisterName, as T or as *T, in
// every process. That also holds for a job of one process. Predeclared types and time.Time need no
// registration. Nor do pointers, slices, arrays, maps and structs that are made of known types, such as
// map[string]any or []*T. An unnamed struct needs registration only if it has embedded or blank fields.
// The only known interface types are any and error, so a []fmt.Stringer in an interface must itself be
// registered.
//
// # Matching types
//
// The types of sender and receiver must have the same field names and kinds. In an encoded value, the
// order of fields and the names of types do not matter, except the name of a type with a marshaller. On
// 64-bit systems int matches int64. Blank fields are skipped. If two references share memory at the
// sender, but their types at the receiver cannot be converted to each other, each type gets its own
// copy.
//
// # Values that are refused
//
// The error is [ErrType] in these cases:
//
//   - Both sides refuse an encoded value with an unexported field, a func, a channel or an
//     unsafe.Pointer. The error names the field.
//   - A side refuses a named type in an interface that it has not registered.
//   - A side refuses a value whose marshaller fails or panics there, or has no method to decode.
//   - The receiver refuses a registered type with other fields or kinds than the sender's, a map whose
//     keys were different and have become equal, and a corrupt message.
//
// # Limits
//
// Pointers, slices, maps and interfaces may nest to any depth, except that a map's key may have at most
// 100,000 levels of interfaces and structs. The decoder allocates a value only if the message has at
// least one byte for it. Copies for types that cannot share memory may take 16 times the size of the
// message.
//
// An unregistered type in an interface may have a description of 4 KiB and, if it is an array, a size
// of 2 GiB. A process can receive about 15,000 such types that it has not sent itself.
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
