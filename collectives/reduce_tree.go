package collectives

// reduceTree combines up a k-nomial tree to rank 0, which keeps the rank order
// for any root, and forwards the result. Parents in the children's process read
// their buffers where they are. The radix is 64 for short vectors in an
// oversubscribed job and otherwise 2.
//
// Source: Thakur, Rabenseifner and Gropp (2005), section 4.5, for k = 2.
// Needs: nothing.
// Cost: (k-1)·⌈log_k p⌉·(α + nβ + nγ), and α + nβ more if root is not 0.
func reduceTree(c *Call, send, recv []byte, root int) {
	if c.rank != root {
		recv = nil
	}
	result := fanIn(c, send, recv)
	switch {
	case c.rank == 0 && root == 0:
		c.copy(recv, result)
	case c.rank == 0:
		c.sendWait(root, result)
	case c.rank == root:
		c.recvWait(0, recv)
	}
}

// maxCopied is the longest operand that arrives as a copy anyway, and so is not worth borrowing.
const maxCopied = 4 * kib

// fanIn returns the whole reduction on rank 0. It accumulates in acc, or in
// scratch if that is nil.
func fanIn(c *Call, send, acc []byte) []byte {
	o, n := newOrder(c.size), len(send)
	if acc == nil && c.rank < 2*o.extra && c.rank%2 == 0 {
		acc = c.takeScratch(n)
	}
	leaf, operand := o.pairUp(c, send, acc)
	if leaf < 0 {
		return nil
	}
	t := newTree(leaf, o.leaves, c.radix(n))
	if t.span > 1 {
		if acc == nil {
			acc = c.takeScratch(n)
		}
		inboxes := c.takeScratch((min(t.radix, t.members()) - 1) * n)
		for stride := 1; stride < t.span; stride *= t.radix {
			if t.radix == 2 && n <= maxCopied {
				c.recvWait(o.rank(leaf+stride), inboxes)
				c.reduce(acc, operand, inboxes)
			} else {
				for i := range min(t.radix, t.members()/stride) - 1 {
					c.startBorrow(o.rank(leaf+(i+1)*stride), block(inboxes, i, n))
				}
				reduceChildren(c, acc, operand, c.waitPayloads(), inboxes)
				c.wait()
			}
			operand = acc
		}
	}
	if leaf > 0 {
		c.sendWait(o.rank(leaf-t.toParent()), operand)
	}
	return operand
}

// reduceChildren sets acc to the reduction of own and then the children's operands,
// whose number is one less than a power of two, bracketed as a full binary
// tree. A borrowed operand is only read; partial results go to its inbox.
func reduceChildren(c *Call, acc, own []byte, children [][]byte, inboxes []byte) {
	for step := 1; step <= len(children); step *= 2 {
		c.reduce(acc, own, children[step-1])
		own = acc
		for i := 2*step - 1; i < len(children); i += 2 * step {
			partial := block(inboxes, i, len(acc))
			c.reduce(partial, children[i], children[i+step])
			children[i] = partial
		}
	}
}
