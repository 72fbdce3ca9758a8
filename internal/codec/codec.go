// Package codec turns a Go value into a message, and the message into an exact
// copy: the same bits, the same nils, the same dynamic types, and the same
// memory shared between its parts.
//
// # Messages
//
// A message does not describe its own type. The two sides must have types of the
// same [Codec.Shape], and the same byte order.
//
//	bool, byte, float, complex  as in memory
//	other integers              a varint
//	string                      its length and bytes
//	array                       its elements
//	struct                      its fields, in the order of their names
//	no fields or no elements    one byte
//	pointer, slice              see reference.go
//	map                         see map.go
//	interface                   see interface.go
//	type with a marshaller      see marshal.go
//	time.Time, *time.Location   see time.go and location.go
//
// Every value takes at least one byte, so the length of a message bounds what
// the decoder allocates.
//
// Pointers, slices, maps and interfaces are references. If the target of a
// reference can hold references itself, both sides push it on a stack of pending
// work, and it follows later in the message. The depth of a value therefore
// costs no goroutine stack.
package codec

import (
	"fmt"
	"reflect"
	"sync"
)

// A Codec encodes and decodes the values of one type. It is safe for concurrent use.
type Codec struct {
	plan  *plan
	shape func() uint64 // made on first use: the parts of a dynamic type need none
	err   error
}

// For returns a codec for t, which the caller should keep.
func For(t reflect.Type) *Codec {
	p := planFor(t)
	return &Codec{p, sync.OnceValue(func() uint64 { return shapeOf(p) }), whyUnsupported(p, make(map[*plan]bool))}
}

// Shape returns a digest of the type's field names and kinds. It leaves out the
// order of fields and the names of types, except of those with marshallers.
func (c *Codec) Shape() uint64 { return c.shape() }

// Err says why no value of the type can be encoded, or returns nil.
func (c *Codec) Err() error { return c.err }

// Encode returns a new message, never an empty one, for the value that pointer points to.
func (c *Codec) Encode(pointer reflect.Value) (message []byte, err error) {
	defer catch(&err)
	c.check(pointer)
	e := newEncoder(c.plan)
	defer e.release()
	return e.encode(pointer.UnsafePointer()), nil
}

// Decode fills the zero value that pointer points to from a message, which may
// hold any bytes. It keeps none of the message's memory. After an error the
// value must not be used.
func (c *Codec) Decode(message []byte, pointer reflect.Value) (err error) {
	defer catch(&err)
	c.check(pointer)
	d := newDecoder(c.plan, message)
	defer d.release()
	d.decode(pointer.UnsafePointer())
	return nil
}

func (c *Codec) check(pointer reflect.Value) {
	must(c.err)
	if pointer.Type().Elem() != c.plan.typ {
		failf("the codec for %v was given a %v", c.plan.typ, pointer.Type())
	}
}

// A failure is the panic that takes an error to Encode or Decode.
type failure struct{ err error }

func failf(format string, args ...any) { must(fmt.Errorf(format, args...)) }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// catch is deferred to set *err to a failure. Other panics become errors too:
// marshallers and reflect's constructors of types are run on a peer's bytes.
func catch(err *error) {
	switch reason := recover().(type) {
	case nil:
	case failure:
		*err = reason.err
	case error:
		*err = fmt.Errorf("panic: %w", reason)
	default:
		*err = fmt.Errorf("panic: %v", reason)
	}
}
