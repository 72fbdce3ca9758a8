package collectives

import "math/bits"

// An order is the one way in which reductions bracket operands that are not
// Unordered, so that floating-point results depend on neither the algorithm nor
// the machine. It is a full binary tree in rank order, with lower ranks on the
// left. The first extra leaves are pairs of ranks, and the rest single ranks.
type order struct{ leaves, extra int }

func newOrder(ranks int) order {
	leaves := 1 << (bits.Len(uint(ranks)) - 1)
	return order{leaves, ranks - leaves}
}

// rank returns the rank that stands for a leaf: of a pair, the lower.
func (o order) rank(leaf int) int { return leaf + min(leaf, o.extra) }

// leaf returns the leaf that holds a rank.
func (o order) leaf(rank int) int { return max(rank/2, rank-o.extra) }

// fold calls merge until rank 0's operand stands for all. Each call must
// replace the operand of rank left by its combination with that of right.
func (o order) fold(merge func(left, right int)) {
	for pair := range o.extra {
		merge(2*pair, 2*pair+1)
	}
	for step := 1; step < o.leaves; step *= 2 {
		for leaf := 0; leaf < o.leaves; leaf += 2 * step {
			merge(o.rank(leaf), o.rank(leaf+step))
		}
	}
}

// pairUp reduces the pairs. It returns the caller's leaf and that leaf's
// operand, which is send or acc. The upper rank of a pair gets leaf -1.
func (o order) pairUp(c *Call, send, acc []byte) (leaf int, operand []byte) {
	switch {
	case c.rank >= 2*o.extra:
		return c.rank - o.extra, send
	case c.rank%2 == 1:
		c.sendWait(c.rank-1, send)
		return -1, nil
	}
	got := c.borrow(c.rank+1, c.takeScratch(len(send)))
	c.reduce(acc, send, got)
	c.wait()
	return c.rank / 2, acc
}

// unpair gives the upper rank of each pair the lower's result.
func (o order) unpair(c *Call, result []byte) {
	switch {
	case c.rank >= 2*o.extra:
	case c.rank%2 == 1:
		c.recvWait(c.rank-1, result)
	default:
		c.sendWait(c.rank+1, result)
	}
}
