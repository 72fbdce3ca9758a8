package typemap

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Box returns the elements of memory, each of size bytes, whose index is start plus the sum of
// i[d]*strides[d], for every i below dims in row-major order. They all lie within memory. A box may
// have an element twice only by a stride that is below the extent of the later dimensions.
func Box(memory []byte, size, start int, dims, strides []int) Buffer {
	if size == 0 || slices.Contains(dims, 0) {
		return Buffer{}
	}
	var room [4]loop
	run, loops := size, room[:0]
	for d, count := range slices.Backward(dims) {
		stride, last := strides[d]*size, len(loops)-1
		switch {
		case count == 1:
		case last < 0 && stride == run:
			run *= count
		case last >= 0 && stride == loops[last].count*loops[last].stride:
			loops[last].count *= count
		default:
			loops = append(loops, loop{count, stride})
		}
	}
	return regular(memory, start*size, run, loops)
}

// regular returns the buffer of nested loops around a run. It copies loops.
func regular(memory []byte, start, run int, loops []loop) Buffer {
	if len(loops) == 0 {
		return Contiguous(memory[start:][:run:run])
	}
	m := &Map{size: run, run: run, loops: append([]loop(nil), loops...)}
	end := start + run
	for _, l := range loops {
		m.size *= l.count
		reach := (l.count - 1) * l.stride
		m.start, end = m.start-min(reach, 0), end+max(reach, 0)
	}
	var room [4]loop
	m.repeats = !m.lattice(0, room[:0]).isNested()
	return Buffer{memory[start-m.start : end : end], m.seal()}
}

// minMeanRun is the mean number of elements in a run below which copying them one by one is quicker.
const minMeanRun = 4

// List returns the elements of memory, each of size bytes, that have the given indices. They all lie
// within memory. If the indices follow nested loops, as those of a transposed matrix do, the result is regular.
func List(memory []byte, size int, indices []int) Buffer {
	if size == 0 || len(indices) == 0 {
		return Buffer{}
	}
	runs, step := countRuns(indices)
	if step == 0 && len(indices) < minMeanRun*runs && size <= maxWord {
		step = 1
	}
	if step > 0 {
		if loops, found := findLoops(indices, step, size); found {
			b := regular(memory, indices[0]*size, step*size, loops)
			if b.Repeats() { // loops may also interleave
				b.Map.repeats = hasDuplicate(indices)
			}
			return b
		}
		runs = len(indices) / step
	}

	lowest, end := slices.Min(indices), (slices.Max(indices)+1)*size
	m := &Map{size: len(indices) * size, run: step * size, offsets: make([]int, 0, runs), repeats: hasDuplicate(indices)}
	for i, index := range indices {
		if i == 0 || step > 0 && i%step == 0 || step == 0 && index != indices[i-1]+1 {
			m.offsets = append(m.offsets, (index-lowest)*size)
		}
		if step == 0 {
			m.ends = append(m.ends[:len(m.offsets)-1], (i+1)*size)
		}
	}
	return Buffer{memory[lowest*size : end : end], m.seal()}
}

// countRuns returns how many runs of consecutive indices there are, and their length if all have the same, or else 0.
func countRuns(indices []int) (runs, length int) {
	from := 0
	for i := 1; i <= len(indices); i++ {
		if i < len(indices) && indices[i] == indices[i-1]+1 {
			continue
		}
		if runs == 0 {
			length = i
		} else if i-from != length {
			length = 0
		}
		runs, from = runs+1, i
	}
	return runs, length
}

// findLoops returns the loops that give every step'th index, in bytes, and reports whether there are such.
func findLoops(indices []int, step, size int) (loops []loop, found bool) {
	for step < len(indices) {
		stride, span := indices[step]-indices[0], 2*step
		for span < len(indices) && indices[span]-indices[span-step] == stride {
			span += step
		}
		if len(indices)%span != 0 {
			return nil, false
		}
		for row := span; row < len(indices); row += span {
			for i := row + step; i < row+span; i += step {
				if indices[i]-indices[i-step] != stride {
					return nil, false
				}
			}
		}
		loops, step = append(loops, loop{span / step, stride * size}), span
	}
	return loops, true
}

func hasDuplicate(indices []int) bool {
	if !slices.IsSorted(indices) {
		if lowest, highest := slices.Min(indices), slices.Max(indices); (highest-lowest)/bits.UintSize < len(indices) {
			// A bit for each place takes no more memory than a sorted copy, and far less time.
			seen := bitset.New(uint(highest - lowest + 1))
			for _, index := range indices {
				seen.Set(uint(index - lowest))
			}
			return int(seen.Count()) < len(indices)
		}
		indices = slices.Clone(indices)
		slices.Sort(indices)
	}
	for i := 1; i < len(indices); i++ {
		if indices[i] == indices[i-1] {
			return true
		}
	}
	return false
}
