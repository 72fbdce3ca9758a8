//go:build linux

package shm

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A read goes past the scheduler, which would otherwise start another thread on
// the caller's core. The collector cannot stop the world meanwhile, so it is short.
const maxRead = 1 << 20

var (
	errUnreadable = errors.New("shm: the peer's memory cannot be read")
	errStale      = errors.New("shm: the peer has cleared its cookie, so its buffers may have been reused")
)

// A cookie is a word that holds a nonce for as long as one peer may trust what
// it reads from this process.
type cookie struct {
	word   atomic.Uint64
	pinner runtime.Pinner
}

func (c *cookie) set() (address, nonce uint64) {
	nonce = rand.Uint64() | 1
	c.word.Store(nonce)
	return pin(&c.pinner, &c.word), nonce
}

func (c *cookie) clear() {
	c.word.Store(0)
	c.pinner.Unpin()
}

// A remote is a peer's address space, or the zero value if that cannot be read.
type remote struct {
	pid           int
	cookie, nonce uint64
}

// probe returns r if its nonce can be read. That shows both that the system
// allows it and that pid is the peer.
func (r remote) probe() remote {
	if r.cookie == 0 || r.read(nil, 0) != nil {
		return remote{}
	}
	return r
}

// read fills dst and then checks the cookie. One call does both, as the kernel
// works through the ranges in order.
func (r remote) read(dst []byte, address uint64) error {
	var nonce [8]byte
	local := [2]unix.Iovec{1: {Base: &nonce[0]}}
	if len(dst) > 0 {
		local[0].Base = &dst[0]
	}
	local[0].SetLen(len(dst))
	local[1].SetLen(len(nonce))
	theirs := [2]unix.RemoteIovec{{Base: uintptr(address), Len: len(dst)}, {Base: uintptr(r.cookie), Len: len(nonce)}}
	n, _, errno := unix.RawSyscall6(unix.SYS_PROCESS_VM_READV, uintptr(r.pid),
		uintptr(unsafe.Pointer(&local)), uintptr(len(local)), uintptr(unsafe.Pointer(&theirs)), uintptr(len(theirs)), 0)
	switch {
	case errno != 0:
		return os.NewSyscallError("process_vm_readv", errno)
	case int(n) != len(dst)+len(nonce):
		return errUnreadable
	case binary.NativeEndian.Uint64(nonce[:]) != r.nonce:
		return errStale
	}
	return nil
}

// readAll is read for any length.
func (r remote) readAll(dst []byte, address uint64) error {
	for {
		n := min(len(dst), maxRead)
		err := r.read(dst[:n], address)
		if err != nil || n == len(dst) {
			return err
		}
		dst, address = dst[n:], address+uint64(n)
	}
}
