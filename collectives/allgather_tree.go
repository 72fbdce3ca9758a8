package collectives

import "github.com/mpigo/mpigo/actors/pml"

// allgatherTree gathers up a tree of radix k = 64, in which every subtree's
// blocks are adjacent, and broadcasts the whole.
//
// Needs: nothing.
// Cost: 2(k-1)·⌈log_k p⌉·α + (1 + (k-1)·⌈log_k p⌉)·p·nβ.
func allgatherTree(c *Call, send, recv []byte) {
	n, t := len(send), newTree(c.rank, c.size, wide)
	subtree := func(rank, span int) []byte { return recv[rank*n : min(rank+span, c.size)*n] }
	for stride := 1; stride < t.span; stride *= wide {
		for i := range t.children(stride) {
			child := c.rank + (i+1)*stride
			c.recv(child, subtree(child, stride))
		}
	}
	move(block(recv, c.rank, n), send)
	c.wait()
	if c.rank > 0 {
		c.send(t.parent(), subtree(c.rank, t.span))
		c.wait()
	}
	descend(c, pml.Receive, recv, 0, c.radix(len(recv)))
}
