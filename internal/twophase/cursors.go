package twophase

import (
	"cmp"
	"container/heap"
	"slices"
)

// A cursor goes through the pieces that a block has in one domain.
type cursor struct {
	round, domain, block int
	position, end        int
	first                int // the index at position
}

func compareCursors(a, b cursor) int {
	return cmp.Or(a.round-b.round, a.domain-b.domain, a.block-b.block)
}

// cursors is a priority queue. Blocks that are alike come back to it in the order in which they have
// left, so they pass through a plain queue, and only the others through a heap.
type cursors struct {
	queue  []cursor // sorted; those before taken are gone
	taken  int
	others cursorHeap
}

func newCursors(all []cursor) cursors {
	slices.SortFunc(all, compareCursors)
	return cursors{queue: all}
}

func (cs *cursors) startsInQueue() bool {
	return cs.taken < len(cs.queue) && (len(cs.others) == 0 || compareCursors(cs.queue[cs.taken], cs.others[0]) < 0)
}

// first returns nil if there is none. The result lasts until the next change.
func (cs *cursors) first() *cursor {
	switch {
	case cs.startsInQueue():
		return &cs.queue[cs.taken]
	case len(cs.others) > 0:
		return &cs.others[0]
	}
	return nil
}

// take removes the first.
func (cs *cursors) take() cursor {
	c := *cs.first()
	if cs.startsInQueue() {
		cs.taken++
	} else {
		heap.Pop(&cs.others)
	}
	return c
}

func (cs *cursors) put(c cursor) {
	if 2*cs.taken >= len(cs.queue) {
		cs.queue, cs.taken = slices.Delete(cs.queue, 0, cs.taken), 0
	}
	if len(cs.queue) == 0 || compareCursors(cs.queue[len(cs.queue)-1], c) < 0 {
		cs.queue = append(cs.queue, c)
		return
	}
	cs.others = append(cs.others, c) // heap.Push would allocate
	heap.Fix(&cs.others, len(cs.others)-1)
}

type cursorHeap []cursor

func (h cursorHeap) Len() int           { return len(h) }
func (h cursorHeap) Less(i, j int) bool { return compareCursors(h[i], h[j]) < 0 }
func (h cursorHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursorHeap) Push(c any)        { *h = append(*h, c.(cursor)) }

// Pop drops the last cursor. Returning it would allocate.
func (h *cursorHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
