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
// consistent, so one sees the other. Only a ringer clears armed, so the
// goroutine always wakes to set it again.
type doorbell struct {
	armed *atomic.Uint32 // in shared memory

	// The eventfd is not an os.File, or every ring would also wake the netpoller
	// of each process that can ring it.
	mu sync.RWMutex
	fd int // or -1, once closed
}

// wake rings if the doorbell is armed.
func (d *doorbell) wake() {
	if d.armed.Load() != 0 {
		d.answer()
	}
}

// answer lets one of those who have found the doorbell armed ring it.
func (d *doorbell) answer() {
	if d.armed.Swap(0) != 0 {
		d.ring()
	}
}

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
