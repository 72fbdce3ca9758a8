package memory

import (
	"reflect"
	"unsafe"
)

// A Region is a range of addresses for Prefetch. It keeps no memory alive.
type Region struct{ start, end uintptr }

// RegionOf returns that of a variable.
func RegionOf[T any](v *T) Region {
	start := uintptr(unsafe.Pointer(v))
	return Region{start, start + unsafe.Sizeof(*v)}
}

// Stack returns so many bytes of the goroutine's stack below and above the caller's frame, for as long as that does not move.
func Stack(below, above uintptr) Region {
	var local byte
	here := uintptr(unsafe.Pointer(&local))
	return Region{here - below, here + above}
}

// RegionOfChannel returns about that of a channel without its buffer.
func RegionOfChannel[T any](c chan T) Region {
	start := reflect.ValueOf(c).Pointer()
	return Region{start, start + 2*cacheLine}
}

// RegionOfSlice returns that of a slice's elements.
func RegionOfSlice[T any](s []T) Region {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	return Region{start, start + uintptr(len(s)*Size[T]())}
}
