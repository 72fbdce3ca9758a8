package pmi

import (
	"cmp"
	"slices"
)

// fanOut is the most children of a task. The root and its children are the council.
const fanOut = 8

// A seat is a task's position in the tree. Members of the council are also linked
// to each other, in an order of seniority, so that the job keeps a head when it
// loses its root.
type seat struct {
	council  bool
	seniors  []int // the parent, and then any other senior members of the council
	children []int
	juniors  []int // the children, and any other junior members of the council
}

// seat returns that of a task. Hosts take turns, so the council outlives any one.
func (r roster) seat(task int) seat {
	order, turn, seen := make([]int, len(r)), make([]int, len(r)), make(map[string]int)
	for i, e := range r {
		order[i], turn[i] = i, seen[e.Place.Host]
		seen[e.Place.Host]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	between := func(from, to int) []int { return order[min(from, len(r)):min(to, len(r))] }

	i := slices.Index(order, task)
	s := seat{council: i <= fanOut, children: between(i*fanOut+1, (i+1)*fanOut+1)}
	s.juniors = s.children
	if !s.council {
		s.seniors = []int{order[(i-1)/fanOut]}
	} else if i > 0 {
		s.seniors, s.juniors = order[:i], slices.Concat(s.children, between(i+1, fanOut+1))
	}
	return s
}

// parent returns the parent, or nothing for the root.
func (s seat) parent() []int { return s.seniors[:min(len(s.seniors), 1)] }

// branches returns the neighbours in the tree proper.
func (s seat) branches() []int { return slices.Concat(s.parent(), s.children) }

func (s seat) neighbours() []int { return slices.Concat(s.seniors, s.juniors) }
