package collectives

import "math/bits"

// The combining algorithms pass references instead of data. Runs of up to 64
// leaves contribute to a combining node. The last to arrive, the combiner, merges
// their operands where they are, and goes on to the next level for all of them.
// The combiner at the top has the result, which each level copies to its
// contributions on the way back.
//
// Each rank sends one message and parks at most once. The longest path has
// 64·⌈log_64 p⌉ merges and as many copies.

// From 1<<minShareBits leaves for each core, each core gets a node of its own.
// Its ranks park at once, so that one goroutine wakes them all onto its own
// processor and their memory stays in one cache.
const minShareBits = 4

// combine climbs the tree. merge is given a node's contributions in rank order, of
// which the first 2·pairs make up pairs in the order of reduction. It returns the
// node's operand, and may use the out of any contribution.
func (c *Call) combine(in, recv []byte, merge func(all []*Contribution, pairs int) []byte) {
	o := newOrder(c.size)
	leaf, out := o.leaf(c.rank), recv
	// A node has up to 1<<width contributions, each of which stands for 1<<below leaves.
	below, width, policy := 0, wideBits, Yield
	cores := c.topology.settings.Cores
	if share := bits.Len(uint(o.leaves)) - bits.Len(uint(cores)); cores > 1 && share >= minShareBits {
		width, policy = min(share, wideBits), Park
	}
	for level := 0; ; level, below, width = level+1, below+width, wideBits {
		first := leaf &^ (1<<(below+width) - 1)
		end := min(first+1<<(below+width), o.leaves)
		count, index, pairs := (end-first)>>below, (leaf-first)>>below, 0
		if level == 0 {
			count, index = o.rank(end)-o.rank(first), c.rank-o.rank(first)
			pairs = count - (end - first)
		} else if o.leaves>>below <= cores {
			policy = Spin
		}

		own := &c.own
		own.Home, own.Level, own.Count, own.Index, own.Policy = o.rank(first), level, count, index, policy
		all := c.contribute(in, out)
		if len(all) == 0 {
			break
		}
		in, out = merge(all, pairs), all[0].out
		if end-first == o.leaves {
			move(out, in)
			break
		}
	}
	// All get their copy before any is dismissed, as the result is in one's buffer.
	if len(c.held) > 0 && len(out) > 0 {
		c.own.out = recv
		for _, one := range c.held {
			move(one.out, out)
		}
	}
	c.dismiss()
}

// contribute lends in and out to the node that c.own names. It returns the node's
// contributions to the combiner, and none to the others or after an error.
func (c *Call) contribute(in, out []byte) []*Contribution {
	if c.state == failed {
		return nil
	}
	c.own.in, c.own.out = in, out
	before := len(c.held)
	held, err := c.messenger.Contribute(&c.own, c.held)
	if err != nil {
		c.Fail(err)
		return nil
	}
	c.held = held
	return held[before:]
}

// dismiss ends a combining algorithm.
func (c *Call) dismiss() {
	c.own.in, c.own.out = nil, nil
	if len(c.held) > 0 {
		c.held = c.held[:0]
		c.messenger.Dismiss()
	}
}
