package datatype

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

// Encode returns the message for *v, of type t, and its number of elements. In
// the raw forms that is v's own memory. An Encoded message is never empty.
func Encode[T any](t *Type, v *T) (message []byte, count int, err error) {
	switch {
	case t.Form == Raw:
		return memory.Of(v), 1, nil
	case t.Form == RawSlice:
		message, count = memory.SliceBytes(v, t.Size)
		return message, count, nil
	case t.unsendable != nil:
		return nil, 0, t.Err()
	}
	if message, err = encode(t, reflect.ValueOf(v)); err != nil {
		return nil, 0, fmt.Errorf("%w: this %v cannot be sent: %w", fault.ErrType, t.Type, err)
	}
	return message, 1, nil
}

func encode(t *Type, pointer reflect.Value) ([]byte, error) {
	if t.indirect {
		if err := make(trail).inspect(pointer.Elem()); err != nil {
			return nil, err
		}
	}
	// Gob mishandles more than one pointer to a type that encodes itself.
	for pointer.Elem().Kind() == reflect.Pointer {
		if pointer = pointer.Elem(); pointer.IsNil() {
			return nil, errors.New("it is a nil pointer")
		}
	}
	var out bytes.Buffer
	err := gob.NewEncoder(&out).EncodeValue(pointer)
	return out.Bytes(), err
}

// Decode sets *v, of type t, to the value in a message, whose memory it may
// keep. An empty message holds the zero value.
func Decode[T any](t *Type, message []byte, v *T) error {
	var decoded T
	switch {
	case len(message) == 0:
	case t.Form == RawSlice:
		memory.SetSlice(&decoded, message, t.Size)
	case t.Form == Raw:
		copy(memory.Of(&decoded), message)
	default:
		if err := gob.NewDecoder(bytes.NewReader(message)).Decode(&decoded); err != nil {
			return fmt.Errorf("%w: the message does not decode into %v: %w", fault.ErrType, t.Type, err)
		}
	}
	*v = decoded
	return nil
}
