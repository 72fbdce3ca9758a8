package platform

// A heap is a binary min-heap whose nodes can be changed and removed in place.
// Unlike container/heap, it compares and swaps without a call.
type heap[E any] []*node[E]

// A node is an item's entry in one heap.
type node[E any] struct {
	key   uint128
	index int
	item  *E
}

func (h heap[E]) contains(n *node[E]) bool { return n.index < len(h) && h[n.index] == n }

func (h *heap[E]) push(n *node[E], key uint128) {
	n.key = key
	*h = append(*h, n)
	h.sift(n, len(*h)-1)
}

func (h heap[E]) update(n *node[E], key uint128) {
	if key != n.key {
		n.key = key
		h.sift(n, n.index)
	}
}

func (h *heap[E]) remove(n *node[E]) {
	end := len(*h) - 1
	last := (*h)[end]
	*h = (*h)[:end]
	if last != n {
		h.sift(last, n.index)
	}
}

// sift puts n in its place, starting from the vacant index i.
func (h heap[E]) sift(n *node[E], i int) {
	for i > 0 && n.key.less(h[(i-1)/2].key) {
		h[i] = h[(i-1)/2]
		h[i].index, i = i, (i-1)/2
	}
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].key.less(h[child].key) {
			child++
		}
		if !h[child].key.less(n.key) {
			break
		}
		h[i] = h[child]
		h[i].index, i = i, child
	}
	h[i], n.index = n, i
}
