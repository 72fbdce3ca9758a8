// Package routed arranges a job's daemons in a tree under the launcher, and
// carries messages along it.
//
// The package is part of the engine and carries no promise of compatibility.
package routed

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// A Shape is a kind of tree.
type Shape string

// The shapes.
const (
	Radix    Shape = "radix"
	Binomial Shape = "binomial"
	Linear   Shape = "linear"
)

// Root is the launcher's number.
const Root = 0

// A Tree has members numbered from Root, each above its parent.
type Tree struct {
	Shape   Shape
	Radix   int // the fan-out of the shape Radix
	Members int
}

// Parent returns the parent of a member other than Root.
func (t Tree) Parent(member int) int {
	switch {
	case t.Shape == Binomial:
		return member &^ (1 << (bits.Len(uint(member)) - 1))
	case t.Shape == Linear || t.Radix == 1:
		return member - 1
	}
	// The children of a level are dealt in turn over its full width.
	first, width := Root, 1
	for member >= first+width+width*t.Radix {
		first, width = first+width, width*t.Radix
	}
	return first + (member-first)%width
}

// A Branch is a child, with the set of it and its descendants.
type Branch struct {
	Child   int
	Members *bitset.BitSet
}

// Branches returns those that start at a member, by rising child.
func (t Tree) Branches(member int) []Branch {
	var branches []Branch
	sets := make([]*bitset.BitSet, t.Members) // the set that holds each member
	for m := member + 1; m < t.Members; m++ {
		parent := t.Parent(m)
		sets[m] = sets[parent]
		if parent == member {
			sets[m] = new(bitset.BitSet)
			branches = append(branches, Branch{m, sets[m]})
		}
		if sets[m] != nil {
			sets[m].Set(uint(m))
		}
	}
	return branches
}
