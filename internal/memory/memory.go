// Package memory views slices of pointer-free elements as bytes, and back, and writes to memory that
// another core reads.
//
// Between cores that share no cache, writing a line that the other core has read costs several times
// more than going through main memory. So a [Relay] times some of its copies. On amd64, while those are
// slow, it writes payloads above 2 KiB with non-temporal stores. A view cannot be packed with such
// stores, so it is then packed into a block of at most 32 KiB in the sender's cache, and that block is
// copied. On AMD's processors from Zen 5 on, a string move is faster than either kind of store, and is
// always used.
package memory

import "unsafe"

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// Size returns the bytes of a T.
func Size[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// Cast returns the To whose memory starts with that of v, as far as both go, and has zeros after that. Neither holds pointers.
func Cast[To, From any](v From) (to To) {
	if unsafe.Sizeof(to) <= unsafe.Sizeof(v) {
		return *(*To)(unsafe.Pointer(&v))
	}
	*(*From)(unsafe.Pointer(&to)) = v
	return to
}

// Of returns the memory of *p.
func Of[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// Elements is the inverse of Bytes. The bytes must be aligned for T.
func Elements[T any](b []byte) []T {
	var element T
	if size := int(unsafe.Sizeof(element)); size > 0 && len(b) >= size {
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/size)
	}
	return nil
}

// SliceBytes is Bytes for a type S that is known to be a slice only at run
// time, with elements of size bytes. It also returns their number. The bytes
// are nil only if the slice is.
func SliceBytes[S any](s *S, size int) ([]byte, int) {
	header := *(*[]byte)(unsafe.Pointer(s))
	return unsafe.Slice(unsafe.SliceData(header), len(header)*size), len(header)
}

// SetSlice is the inverse of SliceBytes. The bytes must be aligned for an
// element, whose size is not 0.
func SetSlice[S any](s *S, b []byte, size int) {
	*(*[]byte)(unsafe.Pointer(s)) = b[: len(b)/size : len(b)/size]
}

// Overlap reports whether a and b share a byte.
func Overlap(a, b []byte) bool {
	return len(a) > 0 && len(b) > 0 && Address(a) < Address(b)+uintptr(len(b)) && Address(b) < Address(a)+uintptr(len(a))
}

// Same reports whether a and b are the same bytes.
func Same(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Address returns where b starts.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// CopyWords is *dst = *src. An assignment would load two words at once. If those have just been
// stored one by one, that stalls until every earlier store has reached the cache.
func CopyWords(dst, src *[4]uint64) {
	dst[0] = src[0]
	dst[1] = src[1]
	dst[2] = src[2]
	dst[3] = src[3]
}
