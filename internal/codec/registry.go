package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"math/bits"
	"reflect"
	"slices"
)

// Programs name their types with gob.Register, whose registry is private. The
// functions here query it with the start of a gob stream, whose format is fixed.
// They call no marshaller, which might not survive a zero value.

// interfaceHead starts a gob message that holds an interface: the id of that
// type, and the mark of a value that is not a struct. The registered name follows.
var interfaceHead = []byte{0x10, 0}

// pointee returns what is left of t when all pointers are followed, as gob does.
func pointee(t reflect.Type) reflect.Type {
	for seen := []reflect.Type{}; t.Kind() == reflect.Pointer && !slices.Contains(seen, t); t = t.Elem() {
		seen = append(seen, t)
	}
	return t
}

// A firstWrite is a writer that stops its caller by panicking with the bytes.
// After an error gob would go on to encode the value.
type firstWrite []byte

func (firstWrite) Write(b []byte) (int, error) { panic(firstWrite(b)) }

// registeredName returns gob's name for the pointee of t, or "".
func registeredName(t reflect.Type) (name string) {
	defer func() {
		if message, written := recover().(firstWrite); written {
			_, rest := cutGobUint(message)
			n, rest := cutGobUint(rest[len(interfaceHead):])
			name = string(rest[:n])
		}
	}()
	value := reflect.New(pointee(t)).Interface()
	_ = gob.NewEncoder(firstWrite{}).Encode(&value) // returns only if there is no name
	return ""
}

// registeredType returns the type that gob has under a name, or nil.
func registeredType(name string) reflect.Type {
	// The stream defines type 65 as a struct without fields, and has an interface
	// that holds one under the name. That decodes into any struct.
	definition := []byte{0xff, 0x81, 3, 1, 2, 0xff, 0x82, 0, 0, 0}
	message := slices.Concat(interfaceHead, gobBytes([]byte(name)), []byte{0xff, 0x82, 1, 0})
	decoder := gob.NewDecoder(bytes.NewReader(slices.Concat(gobBytes(definition), gobBytes(message))))
	var value any
	if decoder.Decode(&value) == nil {
		return reflect.TypeOf(value)
	}
	return rejectedType(decoder)
}

// rejectedType returns the type that a gob decoder has found not to fit the stream, or nil. Gob
// reveals a type with a marshaller only in a value that the marshaller has accepted, and no bytes
// suit every marshaller. So the type is taken from the decoder's cache, where it is the one that
// has no compiled decoder.
func rejectedType(decoder *gob.Decoder) reflect.Type {
	cache := reflect.ValueOf(decoder).Elem().FieldByName("decoderCache")
	if cache.Kind() != reflect.Map {
		return nil
	}
	for key, compiled := range reflect.NewAt(cache.Type(), cache.Addr().UnsafePointer()).Elem().Seq2() {
		if t, ok := reflect.TypeAssert[reflect.Type](key); ok && compiled.Len() == 0 {
			return t
		}
	}
	return nil
}

// gobBytes returns b after its length. Gob writes a number below 128 as a byte,
// and any other as its negated size and its bytes, the highest first.
func gobBytes(b []byte) []byte {
	n := uint64(len(b))
	if n < 0x80 {
		return slices.Concat([]byte{byte(n)}, b)
	}
	size := (bits.Len64(n) + 7) / 8
	return slices.Concat([]byte{byte(-size)}, binary.BigEndian.AppendUint64(nil, n)[8-size:], b)
}

func cutGobUint(b []byte) (n int, rest []byte) {
	if b[0] < 0x80 {
		return int(b[0]), b[1:]
	}
	size := int(-b[0])
	for _, digit := range b[1 : 1+size] {
		n = n<<8 | int(digit)
	}
	return n, b[1+size:]
}
