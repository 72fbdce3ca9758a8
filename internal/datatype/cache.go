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
	recent [1024]atomic.Pointer[Type]
)

// address returns the first word of the interface, which is its type.
func (k Key) address() uintptr { return *(*uintptr)(unsafe.Pointer(&k.pointer)) }

// Type returns what is known about the type.
func (k Key) Type() *Type {
	t := entry(k.address()).Load()
	if t == nil || t.address != k.address() {
		t = of(reflect.TypeOf(k.pointer).Elem())
		entry(k.address()).Store(t)
	}
	return t
}

// RecentRaw is Type without a call. It returns nil unless the type is Raw and has been looked up lately.
func (k Key) RecentRaw() *Type {
	address := k.address()
	if t := entry(address).Load(); t != nil && t.address == address && t.Form == Raw {
		return t
	}
	return nil
}

// entry relies on descriptors being longer than 32 bytes.
func entry(address uintptr) *atomic.Pointer[Type] { return &recent[address/32%uintptr(len(recent))] }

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
