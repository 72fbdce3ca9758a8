package collectives

// wide is the radix of the trees for crowded jobs.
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

// parent is meaningless for member 0.
func (t tree) parent() int { return t.member - t.member%(t.span*t.radix) }

// children returns how many children the member has at a distance that is a
// multiple of stride. The strides are the powers of the radix below span.
func (t tree) children(stride int) int { return min(t.radix-1, (t.size-1-t.member)/stride) }
