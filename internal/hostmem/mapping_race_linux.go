//go:build race

package hostmem

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/memfd"
)

// The race detector watches only Go's own memory, so here a segment is mapped over an object
// of the heap. The collector keeps that object from reuse for as long as a slice of it is kept.

// covered holds the objects that have shared pages, even if their segment is unreachable.
var covered sync.Map // of *byte

// mapShared maps size bytes of a file, which are whole pages.
func mapShared(file memfd.File, size int) ([]byte, error) {
	b, err := allocate(size, os.Getpagesize(), promises|addresses|data)
	if err != nil {
		return nil, err
	}
	covered.Store(&b[0], nil)
	if err := replace(b, int(file), unix.MAP_SHARED); err != nil {
		retire(b)
		return nil, cannotMap(size, err)
	}
	return b, nil
}

// retire gives the object private pages again. If Linux refuses, it is never reused.
func retire(b []byte) {
	if replace(b, -1, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS) == nil {
		covered.Delete(&b[0])
	}
}

// replace puts other pages in the place of b's in one step. It does without unix.MmapPtr,
// whose result the pointer checks of a race build refuse if it lies in the heap.
func replace(b []byte, fd, flags int) error {
	_, _, errno := unix.Syscall6(unix.SYS_MMAP, uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), readWrite, uintptr(unix.MAP_FIXED|flags), uintptr(fd), 0)
	if errno != 0 {
		return errno
	}
	return nil
}
