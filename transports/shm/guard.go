//go:build linux

package shm

import (
	"encoding/binary"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guardsFit says that ranges are as a guard assumes: little-endian, of 64 bits, and
// accepted at any address.
const guardsFit = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// A guard makes a sender's write fail once it has become unsafe. No check in the sender
// can do that, because the sender may be stopped for any time between the check and the
// system call. So the guard is that call's own argument: its list of remote ranges, in
// shared memory, which the kernel reads when the call begins.
//
// The list has an empty range, which the kernel skips, and then the piece. It begins at
// byte 3, so that two aligned words overlap the empty range:
//
//	byte   3       8    11 12   16    19       27       35
//	       | address    | length      | piece's address and length
//	               | owner |    | revoked |
//
// The receiver revokes the write by setting the sign bit of that length, and the call fails
// with EINVAL. If the receiver dies, its process ID may be reused. But owner is a robust
// futex of the receiver's, so before that the kernel replaces the thread ID in it with
// FUTEX_OWNER_DIED, 0x40000000. The range is then 64 bytes at address 0, and the call
// fails with EFAULT before it gets to the piece. The kernel reads the list a moment before
// it looks the ID up, but no signal can stop the sender in between.
type guard struct {
	_       [8]byte
	owner   atomic.Uint32
	_       [4]byte
	revoked atomic.Uint32
	_       [cacheLine - 20]byte
}

const (
	guardRanges = 3       // the offset of the list
	signBit     = 1 << 23 // of the empty range's length, in revoked
)

// reset lets writes through while a thread of the receiver lives. No piece may be claimed.
func (g *guard) reset(tid uint32) {
	if g.owner.Load() != tid {
		g.owner.Store(tid)
	}
	if g.revoked.Load()&signBit != 0 {
		g.revoked.Store(0)
	}
}

// revoke fails every write whose system call has not begun.
func (g *guard) revoke() { g.revoked.Or(signBit) }

// An iovec is a range of memory that Go knows nothing about.
type iovec struct{ address, length uint64 }

// write copies length bytes of this process to another. Like a read, it goes past the scheduler.
func (g *guard) write(pid int, source, destination, length uint64) error {
	ranges := (*[cacheLine]byte)(unsafe.Pointer(g))[guardRanges:]
	binary.LittleEndian.PutUint64(ranges[16:], destination)
	binary.LittleEndian.PutUint64(ranges[24:], length)
	local := iovec{source, length}
	n, _, errno := unix.RawSyscall6(unix.SYS_PROCESS_VM_WRITEV, uintptr(pid),
		uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&ranges[0])), 2, 0)
	switch {
	case errno != 0:
		return errno
	case uint64(n) != length:
		return unix.EFAULT
	}
	return nil
}

// A robustList is the kernel's robust_list_head. Ours is always empty, and names one
// futex as the one that is being taken, which the kernel treats as if it were listed.
// It lies in shared memory, which the OOM killer does not take from a dying process.
type robustList struct {
	first, offset uintptr
	pending       atomic.Uintptr
}

// cover has the kernel close g if the list's thread ends, in place of any earlier guard.
func (l *robustList) cover(g *guard) { l.pending.Store(uintptr(unsafe.Pointer(&g.owner))) }

func (l *robustList) uncover() { l.pending.Store(0) }

// hold makes l the robust list of a thread that does nothing else, while it calls f with
// that thread's ID. The ID is 0 if the system has no robust futexes.
func (l *robustList) hold(f func(tid uint32)) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	l.first = uintptr(unsafe.Pointer(l))
	var previous, size uintptr // the C library's, if there is one
	_, _, errno := unix.RawSyscall(unix.SYS_GET_ROBUST_LIST, 0, uintptr(unsafe.Pointer(&previous)), uintptr(unsafe.Pointer(&size)))
	if errno == 0 {
		_, _, errno = unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, l.first, unsafe.Sizeof(*l), 0)
	}
	if errno != 0 {
		f(0)
		return
	}
	f(uint32(unix.Gettid()))
	_, _, _ = unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, previous, size, 0) // it has just accepted that size
}
