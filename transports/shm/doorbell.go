//go:build linux

package shm

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A doorbell wakes the background goroutine of a module: a peer's, or our own.
//
// That goroutine stores armed and then looks for work before it sleeps. Whoever
// makes work for it does so and then loads armed. All four are sequentially
// consistent, so one sees the other. Peers never clear armed: one that was stopped
// before it could ring would keep the others from ringing.
type doorbell struct {
	armed *atomic.Uint32 // in shared memory

	// The eventfd is not an os.File, or every ring would also wake the netpoller
	// of each process that can ring it.
	mu sync.RWMutex
	fd int // or -1, once closed
}

// wake rings our own doorbell if it is armed, and spares later callers the system call.
func (d *doorbell) wake() {
	if d.disarm() {
		d.ring()
	}
}

// disarm reports whether our own doorbell was armed. Unless the caller is the
// background goroutine it must then ring, so that this wakes to arm it again.
func (d *doorbell) disarm() bool { return d.armed.Load() != 0 && d.armed.Swap(0) != 0 }

func (d *doorbell) ring() {
	var one [8]byte
	binary.NativeEndian.PutUint64(one[:], 1)
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.fd >= 0 {
		_, _ = unix.Write(d.fd, one[:]) // it fails only if the counter is full, which is a ring too
	}
}

func (d *doorbell) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = unix.Close(d.fd)
	d.fd = -1
}
