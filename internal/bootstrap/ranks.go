package bootstrap

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Run is Count ranks from First on, Step apart.
type Run struct{ First, Count, Step int }

func (r Run) last() int { return r.First + (r.Count-1)*r.Step }

// A RankSet is ranks in rising order. It stays small whether they were dealt in
// blocks or in turns.
type RankSet []Run

// SetOf returns the set of ranks, which rise.
func SetOf(ranks ...int) (s RankSet) {
	for len(ranks) > 0 {
		count := 1
		for count < len(ranks) && ranks[count] == ranks[0]+count {
			count++
		}
		s.Add(ranks[0], count)
		ranks = ranks[count:]
	}
	return s
}

// Add adds count consecutive ranks from rank on, which is above all the others.
func (s *RankSet) Add(rank, count int) {
	if len(*s) > 0 && count == 1 {
		r := &(*s)[len(*s)-1]
		if r.Count == 1 {
			r.Step = rank - r.First
		}
		if rank == r.last()+r.Step {
			r.Count++
			return
		}
	}
	*s = append(*s, Run{rank, count, 1})
}

// Len returns the number of ranks.
func (s RankSet) Len() (n int) {
	for _, r := range s {
		n += r.Count
	}
	return n
}

// Contains reports whether rank is in the set.
func (s RankSet) Contains(rank int) bool {
	return slices.ContainsFunc(s, func(r Run) bool { return r.First <= rank && rank <= r.last() && (rank-r.First)%r.Step == 0 })
}

// All yields the ranks.
func (s RankSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range s {
			for i := range r.Count {
				if !yield(r.First + i*r.Step) {
					return
				}
			}
		}
	}
}

// Within reports whether s is well formed, not empty, and part of a job of size ranks.
func (s RankSet) Within(size int) bool {
	next := 0
	for _, r := range s {
		if r.First < next || r.First >= size || r.Count < 1 || r.Step < 1 || r.Count-1 > (size-1-r.First)/r.Step {
			return false
		}
		next = r.last() + 1
	}
	return len(s) > 0
}

// String writes "4", "4-7", "1,3,5" or, for more than three at a distance, "1-7:2".
func (s RankSet) String() string {
	var parts []string
	for _, r := range s {
		switch {
		case r.Count > 1 && r.Step == 1:
			parts = append(parts, fmt.Sprintf("%d-%d", r.First, r.last()))
		case r.Count > 3:
			parts = append(parts, fmt.Sprintf("%d-%d:%d", r.First, r.last(), r.Step))
		default:
			for rank := range (RankSet{r}).All() {
				parts = append(parts, strconv.Itoa(rank))
			}
		}
	}
	return strings.Join(parts, ",")
}
