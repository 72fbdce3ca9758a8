package memory

import "unsafe"

const (
	// minString is where a string move makes up for its start.
	minString = 16 << 10
	// maxMove is the most that is copied in one go, during which the collector cannot stop the world.
	maxMove = 1 << 20
)

// Move is copy for slices of one length, which may be long.
func Move(dst, src []byte) {
	if len(src) < minString || Overlap(dst, src) {
		copy(dst, src)
		return
	}
	for from := 0; from < len(src); from += maxMove {
		to := min(from+maxMove, len(src))
		movePiece(dst[from:to], src[from:to])
	}
}

// movePiece has a frame of its own, on whose making the goroutine can be preempted.
//
//go:noinline
func movePiece(dst, src []byte) {
	if stringsOverwrite {
		overwrite(dst, src)
	} else {
		copy(dst, src)
	}
}

// CopyShort copies size bytes, and a single word without a call.
func CopyShort(dst, src unsafe.Pointer, size int) {
	if size == 8 {
		*(*[8]byte)(dst) = *(*[8]byte)(src)
	} else {
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
	}
}
