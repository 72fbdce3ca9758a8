// Package ranks is the algebra of ordered sets of a job's ranks. Every operation
// takes time at most linear in the sizes of its operands and of their bitmaps.
package ranks

import (
	"fmt"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/mpigo/mpigo/internal/fault"
)

// A Set is an immutable list of distinct ranks of the world. The zero value is empty.
type Set struct {
	size int
	list *list // nil if the members are 0 to size-1
}

type list struct {
	members []int32
	indexed sync.Once
	index   map[int32]int32 // the inverse of members
}

// First returns the set of the ranks 0 to size-1.
func First(size int) Set { return Set{size: size} }

// Of returns the set of members, which it keeps.
func Of(members []int32) Set {
	for rank, world := range members {
		if int(world) != rank {
			return Set{len(members), &list{members: members}}
		}
	}
	return First(len(members))
}

// Size returns the number of members.
func (s Set) Size() int { return s.size }

// Members returns the list, or nil if it is 0 to Size()-1. The caller must not change it.
func (s Set) Members() []int32 {
	if s.list == nil {
		return nil
	}
	return s.list.members
}

// World returns the member that has rank in s.
func (s Set) World(rank int) int {
	if s.list == nil {
		return rank
	}
	return int(s.list.members[rank])
}

// Rank is the inverse of World. It returns -1 for one that is no member.
func (s Set) Rank(world int) int {
	l := s.list
	if l == nil {
		if world < s.size {
			return world
		}
		return -1
	}
	l.indexed.Do(func() {
		l.index = make(map[int32]int32, s.size)
		for rank, member := range l.members {
			l.index[member] = int32(rank)
		}
	})
	if rank, found := l.index[int32(world)]; found {
		return int(rank)
	}
	return -1
}

// Equal reports whether s and t are the same list.
func (s Set) Equal(t Set) bool {
	return s == t || s.size == t.size && slices.Equal(s.Members(), t.Members())
}

// FirstOutside returns the lowest rank of s whose member is not in t, or -1.
func (s Set) FirstOutside(t Set) int {
	if s == t || s.list == nil && t.list == nil && s.size <= t.size {
		return -1
	}
	for rank := range s.size {
		if t.Rank(s.World(rank)) < 0 {
			return rank
		}
	}
	return -1
}

// Include returns the members that have the given ranks in s.
func (s Set) Include(ranks []int) (Set, error) {
	var seen bitset.BitSet
	members := make([]int32, len(ranks))
	for i, rank := range ranks {
		switch {
		case uint(rank) >= uint(s.size):
			return Set{}, fmt.Errorf("%w: %d is not a rank of a group of %d", fault.ErrRank, rank, s.size)
		case seen.Test(uint(rank)):
			return Set{}, fmt.Errorf("%w: rank %d is given twice", fault.ErrRank, rank)
		}
		seen.Set(uint(rank))
		members[i] = int32(s.World(rank))
	}
	return Of(members), nil
}

// Union returns s, and after it the rest of t.
func (s Set) Union(t Set) Set { return Of(t.filter(s.filter(nil, Set{}, false), s, false)) }

// Intersection returns the members of s that are in t.
func (s Set) Intersection(t Set) Set { return Of(s.filter(nil, t, true)) }

// Difference returns the members of s that are not in t.
func (s Set) Difference(t Set) Set { return Of(s.filter(nil, t, false)) }

// filter appends to members the members of s that are in t or, if inside is false, that are not.
func (s Set) filter(members []int32, t Set, inside bool) []int32 {
	var marked bitset.BitSet
	for rank := range t.size {
		marked.Set(uint(t.World(rank)))
	}
	for rank := range s.size {
		if world := s.World(rank); marked.Test(uint(world)) == inside {
			members = append(members, int32(world))
		}
	}
	return members
}
