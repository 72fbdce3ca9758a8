package codec

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// A comparison checks what DeepEqual does not: the bits of floats, and that the
// variables and maps of two values correspond one to one. It pairs fields by name.
type comparison struct {
	t              require.TestingT
	sharing        bool
	seen           map[[2]cell]bool
	copies, origin map[cell]cell
}

type cell struct {
	at    unsafe.Pointer
	typ   reflect.Type
	isMap bool
}

func compare(t require.TestingT, sent, got reflect.Value, sharing bool) {
	c := comparison{t, sharing, make(map[[2]cell]bool), make(map[cell]cell), make(map[cell]cell)}
	c.values(sent, got)
}

// pair reports whether it has not been given the two before.
func (c *comparison) pair(sent, got cell) bool {
	if c.seen[[2]cell{sent, got}] {
		return false
	}
	if c.sharing {
		require.Zero(c.t, c.copies[sent], "a %v is no longer shared", sent.typ)
		require.Zero(c.t, c.origin[got], "a %v has become shared", got.typ)
		require.NotEqual(c.t, uintptr(sent.at), uintptr(got.at), "a %v was not copied", sent.typ)
	}
	c.seen[[2]cell{sent, got}], c.copies[sent], c.origin[got] = true, got, sent
	return true
}

func cellOf(v reflect.Value) cell { return cell{v.Addr().UnsafePointer(), v.Type(), false} }

func bitsOf(v reflect.Value) []byte { return slice[byte](copyOf(v), int(v.Type().Size())) }

func (c *comparison) values(sent, got reflect.Value) {
	if sent.CanAddr() && sent.Type().Size() > 0 && !c.pair(cellOf(sent), cellOf(got)) {
		return
	}
	switch kind := sent.Kind(); {
	case sent.Type() == reflect.TypeFor[*time.Location](), kind == reflect.String, firstMarshaller(sent.Type()) != nil:
		require.True(c.t, reflect.DeepEqual(sent.Interface(), got.Interface()), "%v became %v", sent, got)
	case kind <= reflect.Complex128:
		require.Equal(c.t, bitsOf(sent), bitsOf(got))
	case kind == reflect.Struct:
		for f, v := range sent.Fields() {
			if f.Name != "_" {
				c.values(v, got.FieldByName(f.Name))
			}
		}
	case kind == reflect.Array:
		c.elements(sent, got)
	default:
		require.Equal(c.t, sent.IsNil(), got.IsNil(), "whether a %v is nil", sent.Type())
		if !sent.IsNil() {
			c.targets(sent, got)
		}
	}
}

func (c *comparison) elements(sent, got reflect.Value) {
	require.Equal(c.t, sent.Len(), got.Len())
	for i := range sent.Len() {
		c.values(sent.Index(i), got.Index(i))
	}
}

func (c *comparison) targets(sent, got reflect.Value) {
	switch sent.Kind() {
	case reflect.Slice:
		require.Equal(c.t, got.Len(), got.Cap())
		c.elements(sent, got)
	case reflect.Map:
		require.Equal(c.t, sent.Len(), got.Len())
		if !c.pair(cell{sent.UnsafePointer(), sent.Type(), true}, cell{got.UnsafePointer(), got.Type(), true}) {
			return
		}
		keys := make(map[any]reflect.Value)
		for key := range got.Seq() {
			keys[key.Interface()] = key
		}
		for key, elem := range sent.Seq2() {
			require.True(c.t, keys[key.Interface()].IsValid(), "the key %v is missing", key)
			c.values(key, keys[key.Interface()])
			c.values(elem, got.MapIndex(key))
		}
	case reflect.Interface:
		require.Equal(c.t, sent.Elem().Type(), got.Elem().Type())
		fallthrough
	default:
		c.values(sent.Elem(), got.Elem())
	}
}
