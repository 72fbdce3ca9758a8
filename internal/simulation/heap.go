package simulation

// An entry is a step with its place in an order.
type entry struct {
	major int64
	minor uint64
	step  step
	rank  int // that it is for, on the timeline
}

func (e *entry) precedes(f *entry) bool {
	return e.major < f.major || e.major == f.major && e.minor < f.minor
}

// A heap holds entries with the first at index 0. Every frame passes through one, and
// container/heap would allocate for each.
type heap []entry

// arity keeps the children of an entry in two cache lines.
const arity = 4

func (h *heap) push(e entry) {
	*h = append(*h, e)
	all, i := *h, len(*h)-1
	for ; i > 0 && e.precedes(&all[(i-1)/arity]); i = (i - 1) / arity {
		all[i] = all[(i-1)/arity]
	}
	all[i] = e
}

func (h *heap) pop() step {
	all, n := *h, len(*h)-1
	first, last := all[0].step, all[n]
	i := 0
	for child := 1; child < n; child = i*arity + 1 {
		least := child
		for sibling := child + 1; sibling < min(child+arity, n); sibling++ {
			if all[sibling].precedes(&all[least]) {
				least = sibling
			}
		}
		if !all[least].precedes(&last) {
			break
		}
		all[i], i = all[least], least
	}
	all[i] = last
	all[n], *h = entry{}, all[:n]
	return first
}
