//go:build gc && !purego && !race

package memory

import (
	"sync/atomic"
	"unsafe"
)

// Release stores value after all earlier reads and writes, as word.Store does,
// but lets later reads go first. That spares the caller a locked instruction,
// which waits until every cache line that it has written is its own.
//
// The processor keeps that order for a plain store. So does the compiler, which
// chains all of a function's accesses through one memory state.
func Release(word *atomic.Uint32, value uint32) { *(*uint32)(unsafe.Pointer(word)) = value }

// Release64 is Release for a longer word.
func Release64(word *atomic.Int64, value int64) { *(*int64)(unsafe.Pointer(word)) = value }
