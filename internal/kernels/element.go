package kernels

import "unsafe"

// count returns the number of whole Ts in each operand.
func count[T any](dst, a, b []byte) uintptr {
	checkLengths(dst, a, b)
	return uintptr(len(dst)) / sizeOf[T]()
}

// at returns element i of p. i must be less than count, and T must hold no
// pointers. The checks in unsafe.Slice would cost more than the rest of a
// one-element call.
func at[T any](p []byte, i uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(p)), i*sizeOf[T]()))
}

func sizeOf[T any]() uintptr {
	var v T
	return unsafe.Sizeof(v)
}
