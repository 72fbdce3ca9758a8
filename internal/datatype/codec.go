package datatype

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Message is a value as it is sent from one rank to another.
type Message struct {
	Bytes     []byte // in the raw forms, the value's own memory; never empty if Encoded
	Count     int    // of elements
	Signature Signature
}

// Encode returns the message for *v, of type t.
func Encode[T any](t *Type, v *T) (Message, error) {
	switch t.Form {
	case Raw:
		return Message{memory.Of(v), 1, t.Value}, nil
	case RawSlice:
		elements, count := memory.SliceBytes(v, t.Size)
		if elements != nil && count == 0 {
			return Message{elements, 0, t.empty()}, nil
		}
		return Message{elements, count, t.Value}, nil
	}
	if err := t.Err(); err != nil {
		return Message{}, err
	}
	encoded, err := t.codec.Encode(reflect.ValueOf(v))
	if err != nil {
		return Message{}, fmt.Errorf("%w: this %v cannot be sent: %w", fault.ErrType, t.Go, err)
	}
	return Message{encoded, 1, t.Value}, nil
}

// empty is the signature of a RawSlice that is empty but not nil. A message of no
// bytes fits every receive, so its signature is free to say that.
func (t *Type) empty() Signature { return t.Value ^ 2 }

// Decode sets *v, of type t, to the value in a message that t accepts, whose
// memory it may keep. Any empty message but that of an empty t holds the zero value.
func Decode[T any](t *Type, message []byte, signature Signature, v *T) error {
	var decoded T
	err := decodeInPlace(t, message, signature, &decoded)
	if err == nil {
		*v = decoded
	}
	return err
}

// decodeInPlace is Decode for a *v that is zero, and that is not used after an error.
func decodeInPlace[T any](t *Type, message []byte, signature Signature, v *T) error {
	switch {
	case len(message) == 0:
		if t.Form == RawSlice && signature == t.empty() {
			memory.SetSlice(v, []byte{}, t.Size)
		}
	case t.Form == Encoded:
		if err := t.codec.Decode(message, reflect.ValueOf(v)); err != nil {
			return fmt.Errorf("%w: the message does not decode into %v: %w", fault.ErrType, t.Go, err)
		}
	case t.Size == 0 || len(message)%t.Size != 0:
		return fmt.Errorf("%w: a message of %d bytes does not hold %v", fault.ErrType, len(message), t.Go)
	case t.Form == RawSlice:
		memory.SetSlice(v, message, t.Size)
	default:
		copy(memory.Of(v), message)
	}
	return nil
}

// escape distinguishes an empty RawSlice from a nil one in a blob. Elements can have any bytes, so
// escape is also put before elements that happen to start with it. Its bytes are arbitrary, and
// its length keeps the elements aligned.
var escape = []byte{0x9d, 0x3b, 0xe1, 0x56, 0xc7, 0x08, 0xf4, 0x7f}

// EncodeBlob is Encode for a collective, all of whose messages have one signature.
func EncodeBlob[T any](t *Type, v *T) ([]byte, error) {
	m, err := Encode(t, v)
	if t.Form == RawSlice && (m.Signature == t.empty() || bytes.HasPrefix(m.Bytes, escape)) {
		return slices.Concat(escape, m.Bytes), nil
	}
	return m.Bytes, err
}

// DecodeBlob is the inverse of EncodeBlob. *v must be zero, and must not be used after an error.
func DecodeBlob[T any](t *Type, blob []byte, v *T) error {
	if t.Form == RawSlice && bytes.HasPrefix(blob, escape) {
		return decodeInPlace(t, blob[len(escape):], t.empty(), v)
	}
	return decodeInPlace(t, blob, t.Value, v)
}
