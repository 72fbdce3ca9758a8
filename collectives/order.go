package collectives

import (
	"math/bits"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives/kernels"
)

// An Operator combines elements of Size bytes.
type Operator struct {
	Apply kernels.Func
	Size  int
}

// An order is the one way in which every reduction here brackets its operands,
// so that floating-point results depend on neither the algorithm nor the
// machine. It is a full binary tree in rank order, with lower ranks on the
// left. The first extra leaves are pairs of ranks, and the rest single ranks.
type order struct{ leaves, extra int }

func newOrder(ranks int) order {
	leaves := 1 << (bits.Len(uint(ranks)) - 1)
	return order{leaves, ranks - leaves}
}

// rank returns the rank that stands for a leaf: of a pair, the lower.
func (o order) rank(leaf int) int { return leaf + min(leaf, o.extra) }

// pairUp reduces the pairs. It returns the caller's leaf and that leaf's
// operand, which is send or acc. The upper rank of a pair gets leaf -1.
func (o order) pairUp(c *Call, send, acc []byte, op Operator) (leaf int, operand []byte) {
	switch {
	case c.rank >= 2*o.extra:
		return c.rank - o.extra, send
	case c.rank%2 == 1:
		c.send(c.rank-1, send)
		c.wait()
		return -1, nil
	}
	if got := c.arrived(c.post(pml.Borrow, c.rank+1, c.Scratch(len(send)))); got != nil {
		op.Apply(acc, send, got[0].Buf)
	}
	c.wait()
	return c.rank / 2, acc
}

// unpair gives the upper rank of each pair the lower's result.
func (o order) unpair(c *Call, result []byte) {
	switch {
	case c.rank >= 2*o.extra:
		return
	case c.rank%2 == 1:
		c.recv(c.rank-1, result)
	default:
		c.send(c.rank+1, result)
	}
	c.wait()
}
