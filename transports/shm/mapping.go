//go:build linux

package shm

import (
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/fifo"
)

// A mapping is whole pages of a segment.
type mapping []byte

func mapPages(fd int, offset int64, size, flags int) (mapping, error) {
	b, err := unix.Mmap(fd, offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|flags)
	return b, os.NewSyscallError("mmap", err)
}

// populate allocates and maps the pages. It fails where a write to them would raise SIGBUS.
func (b mapping) populate() error {
	if len(b) == 0 { // as for a step of an arena that lies within a page of 64 KiB
		return nil
	}
	return os.NewSyscallError("madvise", unix.Madvise(b, unix.MADV_POPULATE_WRITE))
}

// unmap is for a mapping that no other goroutine has seen.
func (b mapping) unmap() { _ = unix.Munmap(b) } // it fails only on a range that is not ours

// retire lets go of the shared pages while Poll and Send, which take no lock,
// may still touch them. Private zero pages take their place in one step, and
// cost no memory. The addresses are given up once owner is unreachable, so
// whoever touches a mapping keeps its module alive.
func (b mapping) retire(owner *module) {
	// If this fails, the shared pages stay until the cleanup.
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&b[0]), uintptr(len(b)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_FIXED|unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	runtime.AddCleanup(owner, mapping.unmap, b)
}

func (b mapping) controlPage() *controlPage { return (*controlPage)(unsafe.Pointer(&b[0])) }

// flags and fifo view the two parts of a mapping of g.fifoSize bytes.
func (b mapping) flags() *flags { return (*flags)(unsafe.Pointer(&b[0])) }

func (b mapping) fifo(g geometry) fifo.FIFO { return fifo.In(b[flagsSize:], g.Geometry) }

// pin keeps a word in place and returns its address.
func pin(pinner *runtime.Pinner, word *atomic.Uint64) uint64 {
	pinner.Pin(word)
	return uint64(uintptr(unsafe.Pointer(word)))
}
