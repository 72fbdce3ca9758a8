//go:build linux

package shm

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestReadMemoryBeyond2GiB(t *testing.T) {
	a, b := pair(t)
	if !a.to(1).ReadsMemory() {
		t.Skip("this system denies process_vm_readv")
	}
	// Pages that are only read cost nothing, and the destination maps one
	// piece of memory over and over, so what is read last stays there.
	const piece = 16 << 20
	size := int(min(2<<30+piece, uint64(^uint(0)>>3)+1))
	src, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	require.NoError(t, err)
	defer mapping(src).unmap()
	_ = unix.Madvise(src, unix.MADV_HUGEPAGE) // like MAP_POPULATE below, it only spares page faults
	dst, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	require.NoError(t, err)
	defer mapping(dst).unmap()
	s, err := newSegment()
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.seal(maxSenders)) // which is larger than a piece
	for at := 0; at < size; at += piece {
		_, err := unix.MmapPtr(int(s.File), 0, unsafe.Pointer(&dst[at]), piece, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED|unix.MAP_POPULATE)
		require.NoError(t, err)
	}
	address := uint64(uintptr(unsafe.Pointer(&src[0])))

	src[size-1] = 7
	require.NoError(t, a.to(1).ReadMemory(dst, address))
	require.EqualValues(t, 7, dst[size-1])

	require.Error(t, a.to(1).ReadMemory(dst[:8], 8), "an address that is not mapped")
	b.to(0).cookie.word.Store(0)
	require.ErrorIs(t, a.to(1).ReadMemory(dst[:8], address), errStale)
}

func TestSingleCopyNeedsBothSides(t *testing.T) {
	job, procs := openJob(t, 2, never)
	job[0].singleCopy = false
	connect(t, job, procs)
	require.False(t, job[0].to(1).ReadsMemory())
	require.False(t, job[1].to(0).ReadsMemory())
}

func TestPtracerIsTheLowestCommonAncestor(t *testing.T) {
	const (
		shell = 1<<30 + iota // above any real process
		launcher
		wrapper
		first
		second
		third
		foreign
	)
	parents := map[int]int{shell: 1, launcher: shell, wrapper: launcher, first: wrapper, second: launcher, third: launcher, foreign: 1}
	var declared []int
	tracer := ptracer{
		restricted: func() bool { return true },
		parent:     func(pid int) int { return parents[pid] },
		declare:    func(pid int) { declared = append(declared, pid) },
	}
	tracer.hold()
	tracer.hold()
	for _, peer := range []int{0, os.Getpid(), first, first, foreign, second, third} {
		tracer.admit(peer)
	}
	tracer.release()
	require.Equal(t, []int{first, launcher}, declared)
	tracer.release()
	require.Equal(t, []int{first, launcher, 0}, declared)
	require.Equal(t, os.Getppid(), parentOf(os.Getpid()))
}

func TestPtracerOutlivesTheFirstPeer(t *testing.T) {
	const launcher, first, second = 1 << 30, 1<<30 + 1, 1<<30 + 2
	parents := map[int]int{launcher: 1, first: launcher, second: launcher}
	var declared []int
	tracer := ptracer{
		restricted: func() bool { return true },
		parent:     func(pid int) int { return parents[pid] },
		declare:    func(pid int) { declared = append(declared, pid) },
	}
	tracer.admit(first)
	delete(parents, first)
	tracer.admit(second)
	require.Equal(t, []int{first, launcher}, declared)
}
