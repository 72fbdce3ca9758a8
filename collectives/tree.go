package collectives

import (
	"iter"
	"math/bits"
)

// wide is the radix of the trees for oversubscribed jobs.
const (
	wideBits = 6
	wide     = 1 << wideBits
)

// A tree is the k-nomial tree on the members 0 to size-1, seen from one of
// them. Every subtree is a run of consecutive members, led by its lowest. The
// radix is a power of two.
type tree struct {
	member, size, radix int
	span                int // the member's subtree has at most this many
}

func newTree(member, size, radix int) tree {
	t := tree{member, size, radix, 1}
	for t.span < size && member&(t.span*radix-1) == 0 {
		t.span *= radix
	}
	return t
}

// rootedTree returns the caller's view of the tree whose members are the ranks,
// counted from root.
func (c *Call) rootedTree(root, radix int) tree {
	return newTree(c.behind(root), c.size, radix)
}

// radix returns the radix for a tree that carries messages of so many bytes.
func (c *Call) radix(bytes int) int {
	if c.traits&oversubscribed != 0 && bytes <= 16*kib {
		return wide
	}
	return 2
}

// members returns the size of the member's subtree.
func (t tree) members() int { return min(t.span, t.size-t.member) }

// holds reports whether other is in the member's subtree.
func (t tree) holds(other int) bool { return other >= t.member && other < t.member+t.span }

// toParent returns how far the member comes after its parent. Member 0 has none.
func (t tree) toParent() int { return t.member & (t.span*t.radix - 1) }

// children yields each child's subtree, the largest first, as the members from first up to
// end. Those are counted from this member, so first is the distance to the child.
func (t tree) children() iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		shift, members := bits.TrailingZeros(uint(t.radix)), t.members()
		for span := t.span >> shift; span > 0; span >>= shift {
			for first := span; first < min(span*t.radix, members); first += span {
				if !yield(first, min(first+span, members)) {
					return
				}
			}
		}
	}
}
