package twophase

import (
	"math"
	"slices"
)

// Overlap returns two blocks that share an element of an array with the given extents, or nil if none do.
//
// It cuts the array in two along a face of some block, and each half again, until a part meets at
// most one block or has no face inside it. A block that a cut crosses goes to both halves, so the
// cuts avoid that. For b blocks in a grid, in strips or from recursive bisection it takes b·lg b steps.
func Overlap(dims []int, blocks []Block) (a, b *Block) {
	return newSearch(dims).among(blocks)
}

// A search is at the part of the array from low to high.
type search struct {
	low, high []int
	steps     int // blocks looked at
}

func newSearch(dims []int) *search {
	return &search{low: make([]int, len(dims)), high: slices.Clone(dims)}
}

func (s *search) among(blocks []Block) (a, b *Block) {
	list := make([]*Block, len(blocks))
	for i := range blocks {
		list[i] = &blocks[i]
	}
	return s.within(list)
}

// within takes the blocks that meet the part, and reorders them.
func (s *search) within(blocks []*Block) (a, b *Block) {
	if len(blocks) < 2 {
		return nil, nil
	}
	s.steps += len(blocks)
	d, at := s.bestCut(blocks)
	if d < 0 { // each block has the whole part
		return blocks[0], blocks[1]
	}
	low, high := s.low[d], s.high[d]
	s.high[d] = at
	a, b = s.within(keep(blocks, func(b *Block) bool { return b.Start[d] < at }))
	s.low[d], s.high[d] = at, high
	if a == nil {
		a, b = s.within(keep(blocks, func(b *Block) bool { return b.Start[d]+b.Dims[d] > at }))
	}
	s.low[d] = low
	return a, b
}

// keep moves the wanted blocks to the front, and returns them.
func keep(blocks []*Block, wanted func(*Block) bool) []*Block {
	n := 0
	for i, b := range blocks {
		if wanted(b) {
			blocks[i], blocks[n] = blocks[n], b
			n++
		}
	}
	return blocks[:n]
}

// bestCut returns the dimension and the coordinate of the cut that leaves the fewest pairs of blocks
// together. The dimension is -1 if no face is inside the part.
func (s *search) bestCut(blocks []*Block) (dimension, at int) {
	dimension, least := -1, math.MaxInt
	for d := range s.low {
		face, found := s.middleFace(blocks, d)
		if !found {
			continue
		}
		below, above := 0, 0
		for _, b := range blocks {
			if b.Start[d] < face {
				below++
			}
			if b.Start[d]+b.Dims[d] > face {
				above++
			}
		}
		if pairs := below*below + above*above; pairs < least {
			dimension, at, least = d, face, pairs
		}
	}
	return dimension, at
}

// middleFace returns the face inside the part that is nearest to its middle in one dimension.
func (s *search) middleFace(blocks []*Block, d int) (at int, found bool) {
	low, high := s.low[d], s.high[d]
	middle, least := low+(high-low)/2, math.MaxInt
	for _, b := range blocks {
		for _, face := range [...]int{b.Start[d], b.Start[d] + b.Dims[d]} {
			if distance := max(face-middle, middle-face); low < face && face < high && distance < least {
				at, least, found = face, distance, true
			}
		}
	}
	return at, found
}
