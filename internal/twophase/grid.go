package twophase

import "slices"

// A Box is the part of an array that begins at Start and has the extents Dims.
type Box struct{ Start, Dims []int }

// Len returns the number of its elements.
func (b Box) Len() int {
	n := 1
	for _, extent := range b.Dims {
		n *= extent
	}
	return n
}

// A grid cuts a row-major array into chunks. A chunk has one coordinate in each dimension before
// the axis, a few in the axis, and all in the later ones. So it is both a box and contiguous.
//
// An index counts the elements of the array in row-major order, and a position those of a box.
type grid struct {
	strides []int
	element int // its size
	axis    int
	length  int // of a whole chunk, in elements
	line    int // the elements that share their coordinates before the axis
	perLine int // chunks
}

func newGrid(dims []int, element, chunkSize int) grid {
	g := grid{strides: make([]int, len(dims)), element: element}
	most, stride := max(chunkSize/element, 1), 1
	for d, extent := range slices.Backward(dims) {
		if stride <= most {
			g.axis = d
		}
		g.strides[d], stride = stride, stride*extent
	}
	stride = g.strides[g.axis]
	g.line = dims[g.axis] * stride
	g.length = min(most/stride*stride, g.line)
	g.perLine = (g.line-1)/g.length + 1
	return g
}

func (g *grid) chunkBytes() int { return g.length * g.element }

// chunkOf returns the chunk that has the element with an index.
func (g *grid) chunkOf(index int) int { return index/g.line*g.perLine + index%g.line/g.length }

// startOf returns the index at which a chunk begins.
func (g *grid) startOf(chunk int) int { return chunk/g.perLine*g.line + chunk%g.perLine*g.length }

// indexOf returns that of the element of b at a position.
func (g *grid) indexOf(b *Box, position int) (index int) {
	for d, extent := range slices.Backward(b.Dims) {
		index += (b.Start[d] + position%extent) * g.strides[d]
		position /= extent
	}
	return index
}

// extent returns the index of the first element of b, and that after its last.
func (g *grid) extent(b *Box) (first, end int) { return g.indexOf(b, 0), g.indexOf(b, b.Len()-1) + 1 }

// before returns how many elements of b have an index below the given one.
func (g *grid) before(b *Box, index int) (count int) {
	inner := b.Len()
	for d, extent := range b.Dims {
		inner /= extent
		i := index/g.strides[d] - b.Start[d]
		if i < 0 || i >= extent {
			return count + min(max(i, 0), extent)*inner
		}
		count, index = count+i*inner, index%g.strides[d]
	}
	return count
}
