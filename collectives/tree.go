package collectives

// wide is the radix of the trees for oversubscribed jobs.
const (
	wideBits = 6
	wide     = 1 << wideBits
)

// A tree is the k-nomial tree on the members 0 to size-1, seen from one of
// them. Every subtree is a run of consecutive members, led by its lowest.
type tree struct {
	member, size, radix int
	span                int // the member's subtree has at most this many
}

func newTree(member, size, radix int) tree {
	t := tree{member, size, radix, 1}
	for t.span < size && member%(t.span*radix) == 0 {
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

// parent is meaningless for member 0.
func (t tree) parent() int { return t.member - t.member%(t.span*t.radix) }

// children returns how many children the member has at a distance that is a
// multiple of stride. The strides are the powers of the radix below span.
func (t tree) children(stride int) int { return min(t.radix-1, (t.size-1-t.member)/stride) }
