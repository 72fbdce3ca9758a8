package datatype

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Key stands for a Go type. Making one costs nothing, so generic functions
// can pass it to code that is compiled only once.
type Key struct {
	pointer any // a nil pointer to the type
}

// KeyFor returns the key of T.
func KeyFor[T any]() Key { return Key{(*T)(nil)} }

// For returns what is known about T.
func For[T any]() *Type { return KeyFor[T]().Type() }

var (
	types sync.Map // by reflect.Type

	// recent is a direct-mapped cache in front of types, by the address of the
	// runtime's descriptor. Every message looks up its type here.
	recent [1021]atomic.Pointer[Type]
)

// address returns the first word of the interface, which is its type.
func (k Key) address() uintptr { return *(*uintptr)(unsafe.Pointer(&k.pointer)) }

// Type returns what is known about the type.
func (k Key) Type() *Type {
	address := k.address()
	entry := &recent[uint32(address)%uint32(len(recent))]
	t := entry.Load()
	if t == nil || t.address != address {
		t = of(reflect.TypeOf(k.pointer).Elem())
		entry.Store(t)
	}
	return t
}

func of(t reflect.Type) *Type {
	known, found := types.Load(t)
	if !found {
		d := analyse(t)
		d.address = Key{reflect.Zero(reflect.PointerTo(t)).Interface()}.address()
		known, _ = types.LoadOrStore(t, d)
	}
	d, _ := known.(*Type)
	return d
}
