package twophase

import (
	"slices"

	"github.com/mpigo/mpigo/internal/typemap"
)

// shapes finds where pieces lie in a chunk. It keeps the type maps of the latest few extents, as
// most decompositions have no more.
type shapes struct {
	*grid
	recent [8]shape
	next   int // to be replaced
	dims   []int
}

type shape struct {
	dims    []int
	typemap *typemap.Map
	span    int // bytes from its first to past its last
}

// inChunk returns the memory of p in a buffer that begins with the first element of s.
func (c *shapes) inChunk(p *piece, s *step, chunk []byte) typemap.Segment {
	inner := Box{Dims: p.Dims[c.axis+1:]}
	c.dims = append(append(c.dims[:0], p.length/inner.Len()), inner.Dims...)
	memory := chunk[(p.first-s.first)*c.element:]
	for i := range c.recent {
		if known := &c.recent[i]; slices.Equal(known.dims, c.dims) {
			return typemap.Buffer{Bytes: memory[:known.span], Map: known.typemap}.Whole()
		}
	}
	b, old := typemap.Box(memory, c.element, 0, c.dims, c.strides[c.axis:]), &c.recent[c.next]
	*old, c.next = shape{append(old.dims[:0], c.dims...), b.Map, len(b.Bytes)}, (c.next+1)%len(c.recent)
	return b.Whole()
}
