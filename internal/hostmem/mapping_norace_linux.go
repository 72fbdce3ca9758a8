//go:build !race

package hostmem

import (
	"math"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/memfd"
)

// A program may keep a slice of a segment for good, and the collector cannot say whether it
// has. So a segment's addresses are never given back. Linux limits the number of mappings, but
// joins neighbours of one kind. Each segment therefore lies just below the one before.

// gap is how far segments keep below the place where Linux puts other mappings.
const gap = min(1<<36, math.MaxInt/8+1)

// nextEnd is where the next segment should end, under the lock growth.
var nextEnd uintptr

// mapShared maps size bytes of a file, which are whole pages.
func mapShared(file memfd.File, size int) ([]byte, error) {
	growth.Lock()
	defer growth.Unlock()
	if err := admit(size, addresses); err != nil {
		return nil, err
	}
	hint := nextEnd - min(nextEnd, uintptr(size))
	start, err := unix.MmapPtr(int(file), 0, unsafe.Add(nil, hint), uintptr(size), readWrite, unix.MAP_SHARED)
	if err != nil {
		return nil, cannotMap(size, err)
	}
	nextEnd = uintptr(start)
	if nextEnd != hint {
		nextEnd -= min(nextEnd, gap)
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// retire replaces the shared pages with zeros that take no memory until they are written.
// If Linux refuses, the shared pages stay.
func retire(b []byte) {
	retired.Add(int64(len(b)))
	// Private pages would count against these two limits for good. A file's do not.
	if _, limited := rlimit(unix.RLIMIT_DATA); limited || host.strict() {
		address := int64(uintptr(unsafe.Pointer(&b[0])))
		if file, err := zeros(); err == nil && replace(b, int(file), address, unix.MAP_SHARED) == nil {
			return
		}
	}
	_ = replace(b, -1, 0, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
}

// zeros returns an empty file of this process with a byte for each address.
var zeros = sync.OnceValues(func() (memfd.File, error) {
	file, err := memfd.New("mpigo-freed")
	if err == nil {
		if err = file.Seal(min(math.MaxUint, 1<<62)); err != nil {
			file.Close()
		}
	}
	return file, err
})

// replace puts other pages in the place of b's in one step, so that no access faults meanwhile.
func replace(b []byte, fd int, offset int64, flags int) error {
	_, err := unix.MmapPtr(fd, offset, unsafe.Pointer(&b[0]), uintptr(len(b)), readWrite, unix.MAP_FIXED|flags)
	return err
}
