package hostmem

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// resources is a set of the things that an allocation uses up, each under limits of its own.
type resources uint8

const (
	pages     resources = 1 << iota // memory and swap
	promises                        // what Linux counts under strict overcommit
	addresses                       // any mapping
	data                            // private mappings that can be written
)

// A limit is how many bytes can still be had, and what says so.
type limit struct {
	available int64
	name      string
}

// addressSpace refuses the sizes at which make would panic, or a sum overflow.
var addressSpace = limit{min(math.MaxInt/4*3, 1<<46), "the size of the address space"}

// lower makes l the tighter of two limits.
func (l *limit) lower(available int64, name string) {
	if available < l.available {
		*l = limit{max(available, 0), name}
	}
}

// A shortage is the error for a request that passes a limit.
type shortage struct {
	asked int64
	limit
}

func (s *shortage) Error() string {
	return fmt.Sprintf("not enough memory: %s are asked for, and %s leaves %s", inBytes(s.asked), s.name, inBytes(s.available))
}

func inBytes(n int64) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d bytes", n)
	}
	size, units := float64(n)/(1<<20), "MGTPE"
	for size >= 1<<10 {
		size, units = size/(1<<10), units[1:]
	}
	return fmt.Sprintf("%d bytes (%.1f %ciB)", n, size, units[0])
}

const (
	// A step of an allocation takes a small share of what is available, so that some
	// hundred processes can take one at the same time. It is within these bounds.
	minStep, maxStep = 1 << 20, 256 << 20
	stepsAvailable   = 256
)

// unchecked counts the bytes of the small requests since the limits were last read.
var unchecked atomic.Int64

// small reports whether a request can do without reading the limits, which takes longer
// than a small window does. The limits leave a margin for these.
func small(size int) bool {
	if size < minStep && unchecked.Add(int64(size)) < minStep {
		return true
	}
	unchecked.Store(0)
	return false
}

// admit returns a shortage unless size bytes of each resource can be had.
func admit(size int, needs resources) error {
	if small(size) {
		return nil
	}
	if l := limitFor(size, needs); int64(size) > l.available {
		return &shortage{int64(size), l}
	}
	return nil
}

// limitFor returns the tightest limit. If that is below size and Go's garbage, such as
// a freed window, may be the reason, it has the garbage given back first.
func limitFor(size int, needs resources) limit {
	l := tightest(needs)
	if lack := int64(size) - l.available; lack > 0 {
		held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		metrics.Read(held)
		if uint64(lack) < held[0].Value.Uint64() {
			debug.FreeOSMemory()
			return tightest(needs)
		}
	}
	return l
}

// inSteps calls commit on consecutive ranges of size bytes. Other processes allocate
// meanwhile, so before each step it checks that all that remains can still be had.
// Cost says how many bytes from an offset on have no pages yet.
func inSteps(size int, needs resources, cost func(from int) int, commit func(from, to int) error) error {
	if small(size) {
		return commit(0, size)
	}
	for done, remaining := 0, size; done < size; {
		l := tightest(needs)
		if int64(remaining) > l.available { // so far it was an upper bound
			remaining = cost(done)
			l = limitFor(remaining, needs)
		}
		if int64(remaining) > l.available {
			l.available += int64(size - remaining)
			return &shortage{int64(size), l}
		}
		next := done + min(size-done, int(min(max(l.available/stepsAvailable, minStep), maxStep)))
		if err := commit(done, next); err != nil {
			return err
		}
		done, remaining = next, min(remaining, size-next)
	}
	return nil
}
