// Package datatype decides how a Go type travels, and which types match.
package datatype

import (
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"sync"

	"github.com/mpigo/mpigo/internal/codec"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Signature is a digest of a type, the same in every process.
type Signature uint64

// Layout masks the bits of a Signature that describe an element's memory.
const Layout Signature = 1<<64 - 1<<20

// A Form is how a value travels.
type Form uint8

// The forms.
const (
	Raw      Form = iota // a value without pointers, as it is in memory
	RawSlice             // a slice of such values, as its elements are
	Encoded              // anything else, through package codec
)

// A Type is what is known about one Go type.
type Type struct {
	// Go is not embedded: its MethodByName would make the linker keep every exported method of a program.
	Go   reflect.Type
	Form Form
	// Size is the size of an element in the raw forms.
	Size int
	// Number is the kind of a Raw type, or of the first field of one that is a struct.
	Number reflect.Kind
	// Plain is the signature of a Raw type in the slice forms: its layout alone.
	Plain Signature
	// Value is the signature in the value forms. For the raw forms it has the
	// element's layout, and in the other bits its field names and whether it is
	// in a slice.
	Value Signature

	address uintptr      // of the runtime's descriptor of a pointer to the type
	codec   *codec.Codec // of an Encoded type
}

func (t *Type) String() string { return t.Go.String() }

// Err says why the value forms can send no value of t, or returns nil.
func (t *Type) Err() error {
	if t.Form != Encoded || t.codec.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: %v cannot be sent: %w", fault.ErrType, t.Go, t.codec.Err())
}

// signatures maps each known Signature to a description, for error messages.
var signatures sync.Map

func analyse(t reflect.Type) *Type {
	d := &Type{Go: t}
	element := t
	switch {
	case pointerFree(t):
	case t.Kind() == reflect.Slice && pointerFree(t.Elem()) && t.Elem().Size() > 0:
		d.Form, element = RawSlice, t.Elem()
	default:
		d.Form, d.codec = Encoded, codec.For(t)
		d.Value = digest(func(w io.Writer) { _, _ = fmt.Fprint(w, "encoded ", d.codec.Shape()) })
		signatures.LoadOrStore(d.Value, t.String())
		return d
	}
	d.Size, d.Number = int(element.Size()), t.Kind()
	if t.Kind() == reflect.Struct && t.NumField() > 0 {
		d.Number = t.Field(0).Type.Kind()
	}
	d.Plain = digest(func(w io.Writer) { writeLayout(w, element) }) & Layout
	d.Value = d.Plain | digest(func(w io.Writer) { writeNames(w, t) })&^Layout | 1
	if element.Kind() <= reflect.Complex128 {
		signatures.Store(d.Plain, "elements of "+number(element))
	}
	signatures.LoadOrStore(d.Plain, "elements of "+element.String())
	signatures.LoadOrStore(d.Value, t.String())
	return d
}

func digest(write func(io.Writer)) Signature {
	h := fnv.New64a()
	write(h)
	// FNV's last bytes hardly reach its high bits, which matter here.
	sum := h.Sum64()
	return Signature((sum ^ sum>>32) * 0x9e3779b97f4a7c15)
}

// Accepts reports whether a message with the given signature holds a value of t:
// either one of the same shape, or plain elements of the same layout.
func (t *Type) Accepts(signature Signature) bool {
	return signature == t.Value || t.Form != Encoded && signature == t.Plain
}

// Describe names a type that has the given signature, as far as this process knows one.
func Describe(signature Signature) string {
	for _, number := range []any{false, 0, int8(0), int16(0), int32(0), uint(0), uint8(0), uint16(0), uint32(0), float32(0), 0.0, 0i} {
		of(reflect.TypeOf(number)) // another process may send one that this has not met
	}
	if name, found := signatures.Load(signature); found {
		return fmt.Sprint(name)
	}
	return "another type"
}
