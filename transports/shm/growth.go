//go:build linux

package shm

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Allocating, mapping and freeing a whole arena takes longer than all else in a short job, and many
// pairs exchange little. So the sender allocates the arena in steps, each before it writes there.
const (
	firstArena = 32 << 10
	maxGrowth  = 256 << 10 // up to this, each step doubles it
)

// growsOnUse reports whether that works here. Under strict overcommit it would not: the memory that
// the reserve has given up for a peer could be promised to another process meanwhile.
var growsOnUse = sync.OnceValue(func() bool {
	mode, err := os.ReadFile("/proc/sys/vm/overcommit_memory")
	if err != nil || string(mode) == "2\n" {
		return false
	}
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
	if err != nil {
		return false
	}
	defer mapping(page).unmap()
	// That works since Linux 5.14. QEMU's user mode reports success whatever it is asked, even for a page that may not be written.
	return mapping(page).populate() == nil && unix.Mprotect(page, unix.PROT_READ) == nil && mapping(page).populate() != nil
})

// arenaAtFirst returns how much of an arena is allocated when a peer is attached.
func (g *geometry) arenaAtFirst() uint32 {
	if growsOnUse() {
		return min(firstArena, g.Arena)
	}
	return g.Arena
}

// grow allocates the next step of the arena, and reports whether there was one. If there is no
// memory, it gives the peer up. The caller has locked the backlog.
func (p *peer) grow() bool {
	out := &p.out
	have := out.Usable()
	if have == out.Arena {
		return false
	}
	want := min(have+min(have, maxGrowth), out.Arena)
	if err := out.memory[out.geometry.sizeWith(have):out.geometry.sizeWith(want)].populate(); err != nil {
		p.stop(fmt.Errorf("shm: no memory to share: %w", err))
		return false
	}
	out.SetUsable(want)
	return true
}
