package main

import (
	"fmt"
	"os"
	"runtime"
)

// A census is what the process holds between two jobs.
type census struct {
	heap                    uint64
	descriptors, goroutines int
}

// emptyPools collects the garbage twice, which is how long a sync.Pool lasts.
func emptyPools() {
	runtime.GC()
	runtime.GC()
}

func takeCensus() census {
	emptyPools()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	open, _ := os.ReadDir("/dev/fd") // where there is none, descriptors go uncounted
	return census{stats.HeapAlloc, len(open), runtime.NumGoroutine()}
}

// exceeds leaves room for goroutines that are about to exit, and for protoactor's
// registry, whose 32,768 maps grow to 9 MiB as each gets its first actor. A leak in
// each job soon passes that.
func (c census) exceeds(first census) bool {
	return c.heap > first.heap+16<<20 || c.descriptors > first.descriptors+2 || c.goroutines > first.goroutines+16
}

func (c census) String() string {
	return fmt.Sprintf("%.1f MiB of heap, %d descriptors and %d goroutines", float64(c.heap)/(1<<20), c.descriptors, c.goroutines)
}
