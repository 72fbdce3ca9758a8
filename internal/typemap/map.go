// Package typemap describes data that is not contiguous, as MPI's derived datatypes do, and copies it.
//
// The data of a buffer is a sequence of bytes, in which a position counts from 0. An offset counts from
// the start of the buffer's memory. A run is a stretch that is contiguous in both. A [Map] is nested
// loops around a run, or else a list of runs.
//
// [Copy] finds the largest block of rows that two maps have in common, and copies it in a loop that is
// compiled for the length of the run. It copies a transpose in bands of one cache line. If the target's
// stride is a multiple of 1 KiB, the cache lines of the waiting stores would evict each other, so on
// amd64 it lets only 32 or 64 stores wait.
//
// A short run takes about as long to copy as a whole cache line. So the sizes that decide how a copy is
// shared or cut up are counted in grains. A grain is as much of a buffer's data as takes as long to
// copy as 32 KiB of contiguous memory.
package typemap

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// A Map says which bytes of a buffer hold the data, and in what order. It has at least two runs, and
// its offsets never change.
type Map struct {
	size int // of the data
	run  int // the length of every run, unless there are ends

	// A regular map is nested loops around a run.
	start int    // the offset of the first run
	loops []loop // from the innermost out

	// Any other lists its runs.
	offsets []int
	ends    []int // the position after each, if they differ in length

	// whole packs all the data in one block, if its run is not 0.
	whole block
	grain int

	repeats bool
	digest  uint64 // of the offsets
	checked memo
}

// A loop repeats something count times, each stride bytes after the last.
type loop struct{ count, stride int }

// runs returns their number.
func (m *Map) runs() int {
	if m.ends != nil {
		return len(m.ends)
	}
	return m.size / m.run
}

// runAt returns the index of the run that holds a position, and how far into the run that is.
func (m *Map) runAt(position int) (index, skip int) {
	switch {
	case position == 0:
		return 0, 0
	case m.ends == nil:
		return position / m.run, position % m.run
	}
	index, _ = slices.BinarySearch(m.ends, position+1)
	return index, position - (m.ends[index] - m.length(index))
}

// length returns that of a run.
func (m *Map) length(index int) int {
	switch {
	case m.ends == nil:
		return m.run
	case index == 0:
		return m.ends[0]
	}
	return m.ends[index] - m.ends[index-1]
}

// locate returns the offset of a run of a regular map, and its indices in the two innermost loops.
func (m *Map) locate(index int) (offset int, indices [2]int) {
	offset = m.start
	for level := 0; index > 0; level++ {
		l := m.loops[level]
		i := index % l.count
		index /= l.count
		offset += i * l.stride
		if level < len(indices) {
			indices[level] = i
		}
	}
	return offset, indices
}

// seal completes a new map.
func (m *Map) seal() *Map {
	m.grain, m.whole = m.findGrain(), m.findWhole()
	m.digest = mix(mix(uint64(m.size), m.run), m.start)
	for _, l := range m.loops {
		m.digest = mix(mix(m.digest, l.count), l.stride)
	}
	for _, list := range [...][]int{m.offsets, m.ends} {
		for _, n := range list {
			m.digest = mix(m.digest, n)
		}
	}
	return m
}

// mix adds n to a digest.
func mix(digest uint64, n int) uint64 {
	high, low := bits.Mul64(digest^uint64(n)^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low + bits.RotateLeft64(digest, 23)
}

// A memo holds the digests of the latest few sets of buffers that were found not to overlap.
// Goroutines may share it, and at worst make each other repeat a search.
type memo struct {
	digests [4]atomic.Uint64
	added   atomic.Uint32
}

func (m *memo) has(digest uint64) bool {
	for i := range m.digests {
		if m.digests[i].Load() == digest {
			return true
		}
	}
	return false
}

func (m *memo) add(digest uint64) { m.digests[m.added.Add(1)%uint32(len(m.digests))].Store(digest) }
