package npy

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/memory"
)

// A Type is the descr of a header. That of a number is a byte order, a kind and a size, as in "<f8".
type Type string

var kindNames = map[byte]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}

// native and foreign are the marks of this machine's byte order, and of the other.
var native, foreign = func() (string, string) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return "<", ">"
	}
	return ">", "<"
}()

// TypeOf returns that of a Go number in memory.
func TypeOf(t reflect.Type) Type {
	order, kind := native, 'c'
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		kind = 'i'
	case zero.CanUint():
		kind = 'u'
	case zero.CanFloat():
		kind = 'f'
	}
	if t.Size() == 1 {
		order = "|"
	}
	return Type(fmt.Sprintf("%s%c%d", order, kind, t.Size()))
}

// number returns the kind and the size of a number, and zeros for any other type.
func (t Type) number() (kind byte, size int) {
	code := string(t)
	if strings.IndexAny(code, "<>|=") == 0 {
		code = code[1:]
	}
	if code == "" || kindNames[code[0]] == "" {
		return 0, 0
	}
	n, err := strconv.ParseUint(code[1:], 10, 8)
	if err != nil || n == 0 {
		return 0, 0
	}
	return code[0], int(n)
}

// Size returns the bytes of a number, and 0 for any other type.
func (t Type) Size() int {
	_, size := t.number()
	return size
}

// Name returns that which Go and NumPy have for a number, whatever its byte order. Any other type is quoted.
func (t Type) Name() string {
	kind, size := t.number()
	if size == 0 {
		return fmt.Sprintf("the dtype %.100q", string(t))
	}
	return kindNames[kind] + strconv.Itoa(8*size)
}

// ToNative returns the function that puts numbers of type t in this machine's byte order, or nil
// if they have it. They must be aligned.
func (t Type) ToNative() func([]byte) {
	kind, size := t.number()
	if kind == 'c' {
		size /= 2
	}
	switch {
	case size < 2 || !strings.HasPrefix(string(t), foreign):
		return nil
	case size == 2:
		return func(b []byte) { swap(b, bits.ReverseBytes16) }
	case size == 4:
		return func(b []byte) { swap(b, bits.ReverseBytes32) }
	}
	return func(b []byte) { swap(b, bits.ReverseBytes64) }
}

func swap[T any](b []byte, reversed func(T) T) {
	words := memory.Elements[T](b)
	for i, word := range words {
		words[i] = reversed(word)
	}
}
