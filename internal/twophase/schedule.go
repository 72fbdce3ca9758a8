package twophase

import (
	"cmp"
	"math"
	"slices"
)

// A piece is what a block has in one chunk. It is a box, and contiguous in the block's data.
type piece struct {
	*Block
	position, length int // in the block
	first            int // the index of its first element
}

// A step is the pieces of one chunk that concern a process: all of them if it is the aggregator,
// and otherwise its own.
type step struct {
	aggregator int
	pieces     []piece // in the order of the blocks
	first, end int     // the indices that they span
}

// A schedule lists a process's steps. Every process takes its own in one order, by round and then by
// aggregator, so none waits for another that waits for it. Chunks without a piece cost nothing.
type schedule struct {
	grid
	blocks      []Block
	aggregators []int
	firstChunk  int // of the first domain
	domain      int // chunks in each
	cursors     cursors

	// The indices of the process's own domain, if blocks that do not overlap leave no gap anywhere.
	solidFirst, solidEnd int
}

func newSchedule(t *Transfer) *schedule {
	s := new(schedule)
	if len(t.Blocks) == 0 || t.ElementSize == 0 {
		return s
	}
	s.grid, s.blocks, s.aggregators = newGrid(t.Dims, t.ElementSize, t.ChunkSize), t.Blocks, t.Aggregators
	if !s.interleaved() {
		s.aggregators = []int{t.Process}
		s.blocks = blocksOf(t.Process, t.Blocks)
	}
	first, last, length := math.MaxInt, 0, 0
	for i := range s.blocks {
		from, to := s.extent(&s.blocks[i].Box)
		first, last, length = min(first, from), max(last, to-1), length+s.blocks[i].Len()
	}
	s.firstChunk = s.chunkOf(first)
	lastChunk := s.chunkOf(last)
	s.domain = (lastChunk-s.firstChunk)/len(s.aggregators) + 1

	own := slices.Index(s.aggregators, t.Process)
	startOfDomain := func(domain int) int { return s.startOf(min(s.firstChunk+domain*s.domain, lastChunk+1)) }
	if own >= 0 && length == last+1-first {
		s.solidFirst, s.solidEnd = max(startOfDomain(own), first), min(startOfDomain(own+1), last+1)
	}
	var all []cursor
	for i := range s.blocks {
		b := &s.blocks[i]
		from, to := s.extent(&b.Box)
		low, high := s.domainOf(from), s.domainOf(to-1)
		if b.Process != t.Process {
			low, high = max(low, own), min(high, own)
		}
		for domain := low; domain <= high; domain++ {
			c := cursor{domain: domain, block: i}
			c.position, c.end = s.before(&b.Box, startOfDomain(domain)), s.before(&b.Box, startOfDomain(domain+1))
			if s.settle(&c) {
				all = append(all, c)
			}
		}
	}
	s.cursors = newCursors(all)
	return s
}

func blocksOf(process int, blocks []Block) []Block {
	for len(blocks) > 0 && blocks[0].Process != process {
		blocks = blocks[1:]
	}
	for len(blocks) > 0 && blocks[len(blocks)-1].Process != process {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}

// interleaved reports whether a block begins within the extent of another process's. If none does,
// gathering would lengthen no run, and each process is the aggregator of its own blocks.
func (s *schedule) interleaved() bool {
	if s.blocks[0].Process == s.blocks[len(s.blocks)-1].Process {
		return false
	}
	type extent struct{ first, end, process int }
	extents := make([]extent, len(s.blocks))
	for i := range s.blocks {
		e := &extents[i]
		e.first, e.end = s.extent(&s.blocks[i].Box)
		e.process = s.blocks[i].Process
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.first, b.first) })
	var furthest extent
	for _, e := range extents {
		if e.first < furthest.end && e.process != furthest.process {
			return true
		}
		if e.end > furthest.end {
			furthest = e
		}
	}
	return false
}

func (s *schedule) domainOf(index int) int { return (s.chunkOf(index) - s.firstChunk) / s.domain }

// settle completes a cursor whose position has changed, and reports whether it has a piece left.
func (s *schedule) settle(c *cursor) bool {
	if c.position == c.end {
		return false
	}
	c.first = s.indexOf(&s.blocks[c.block].Box, c.position)
	c.round = (s.chunkOf(c.first) - s.firstChunk) % s.domain
	return true
}

// rounds yields the steps of each round, which last until the next.
func (s *schedule) rounds(yield func([]step) bool) {
	var steps []step
	var pieces []piece
	for c := s.cursors.first(); c != nil; {
		steps, pieces = steps[:0], pieces[:0]
		for round := c.round; c != nil && c.round == round; {
			domain, earlier := c.domain, len(pieces)
			next := step{aggregator: s.aggregators[domain], first: math.MaxInt}
			for ; c != nil && c.round == round && c.domain == domain; c = s.cursors.first() {
				p := s.take()
				next.first, next.end = min(next.first, p.first), max(next.end, s.indexOf(&p.Box, p.position+p.length-1)+1)
				pieces = append(pieces, p)
			}
			next.pieces = pieces[earlier:]
			steps = append(steps, next)
		}
		if !yield(steps) {
			return
		}
	}
}

// take returns the piece of the first cursor, and advances that.
func (s *schedule) take() piece {
	c := s.cursors.take()
	p := piece{Block: &s.blocks[c.block], position: c.position, first: c.first}
	c.position = s.before(&p.Box, s.startOf(s.chunkOf(c.first)+1))
	p.length = c.position - p.position
	if s.settle(&c) {
		s.cursors.put(c)
	}
	return p
}
