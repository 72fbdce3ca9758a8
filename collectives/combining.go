package collectives

import (
	"math/bits"

	"github.com/mpigo/mpigo/actors"
)

// The combining algorithms pass references instead of data. Runs of up to 64
// leaves meet; the last to arrive merges the operands of its party where they are, and
// goes on to the next level for all of them. The last at the top has the
// result, which each level copies to its party on the way back.
//
// Source: the software combining tree of Yew, Tzeng and Lawrie (1987).
// Needs: all ranks in one process.
// Cost: one message and at most one sleep for each rank, and 64·⌈log_64 p⌉
// merges and copies on the longest path.

func barrierCombining(c *Call) {
	c.combine(nil, nil, func([]*actors.Visit, int) []byte { return nil })
}

func allreduceCombining(c *Call, send, recv []byte, op Operator) {
	c.combine(send, recv, func(party []*actors.Visit, pairs int) []byte {
		merge := func(left, right *actors.Visit) {
			op.Apply(left.Out, left.In, right.In)
			left.In = left.Out
		}
		for i := range pairs {
			merge(party[2*i], party[2*i+1])
		}
		o := order{len(party) - pairs, pairs}
		for step := 1; step < o.leaves; step *= 2 {
			for leaf := 0; leaf < o.leaves; leaf += 2 * step {
				merge(party[o.rank(leaf)], party[o.rank(leaf+step)])
			}
		}
		return party[0].In
	})
}

func allgatherCombining(c *Call, send, recv []byte) {
	c.combine(send, recv, func(party []*actors.Visit, _ int) []byte {
		all := party[0].Out
		start := party[0].Lowest * len(send)
		end := start
		for _, v := range party {
			move(all[end:][:len(v.In)], v.In)
			end += len(v.In)
		}
		return all[start:end]
	})
}

// From 1<<minShareBits leaves for each core, each core gets a party of its own.
// Its guests sleep at once, so that one goroutine wakes them all onto its own
// processor and their memory stays in one cache.
const minShareBits = 4

// combine climbs the tree. merge is given a party in rank order, whose first
// 2·pairs guests make up pairs in the order of reduction. It returns the
// party's operand, and may use the Out of any guest.
func (c *Call) combine(in, out []byte, merge func(party []*actors.Visit, pairs int) []byte) {
	o := newOrder(c.size)
	leaf, lowest := max(c.rank/2, c.rank-o.extra), c.rank
	// A meeting has up to 1<<width guests, each of which stands for 1<<below leaves.
	below, width, patience := 0, wideBits, actors.Yield
	cores := c.team.Engine.Cores
	if share := bits.Len(uint(o.leaves)) - bits.Len(uint(cores)); cores > 1 && share >= minShareBits {
		width, patience = min(share, wideBits), actors.Sleep
	}
	for level := 0; c.err == nil; level, below, width = level+1, below+width, wideBits {
		first := leaf &^ (1<<(below+width) - 1)
		end := min(first+1<<(below+width), o.leaves)
		guests, seat, pairs := (end-first)>>below, (leaf-first)>>below, 0
		if level == 0 {
			guests, seat = o.rank(end)-o.rank(first), c.rank-o.rank(first)
			pairs = guests - (end - first)
		} else if o.leaves>>below <= cores {
			patience = actors.Spin
		}

		if level == len(c.visits) {
			c.visits = append(c.visits, actors.NewVisit())
		}
		v := c.visits[level]
		v.Envelope.Set(c.context(), c.signature, c.rank, c.tag)
		v.Level, v.Guests, v.Seat, v.Lowest, v.In, v.Out = level, guests, seat, lowest, in, out
		err := c.team.Visit(c.ctx, o.rank(first), v, patience, c.interrupt)
		if err == nil && !v.Last {
			v.In, v.Out = nil, nil
			break
		}
		party := c.seat(v, err)
		if party == nil {
			break
		}
		in, out, lowest = merge(party, pairs), party[0].Out, party[0].Lowest
		if end-first == o.leaves {
			move(out, in)
			break
		}
	}
	if len(c.guests) > 0 {
		c.dismiss(out)
	}
}

// seat deals with a visit that has failed or has completed its party. In the
// second case it adds the guests to c.guests and, unless the call has failed,
// returns them by seat.
func (c *Call) seat(v *actors.Visit, err error) []*actors.Visit {
	if err != nil {
		if v.In, v.Out = nil, nil; c.err == nil {
			c.failWith(err, &v.Envelope)
		}
		return nil
	}
	held := len(c.guests)
	c.guests = append(c.guests, make([]*actors.Visit, v.Guests)...)
	party := c.guests[held:]
	for ; v != nil; v = v.Earlier {
		party[v.Seat] = v
	}
	if c.err != nil {
		return nil
	}
	return party
}

// dismiss gives every guest that the call holds the result, or its error. All
// get their copy before any is let go, as the result is in a guest's buffer.
func (c *Call) dismiss(result []byte) {
	var cause error
	if c.err != nil {
		cause = c.cause()
	} else if len(result) > 0 {
		for _, v := range c.guests {
			move(v.Out, result)
		}
	}
	// The upper levels go first, so that their ranks can dismiss their own parties.
	for i := len(c.guests) - 1; i >= 0; i-- {
		if v := c.guests[i]; v.Last {
			v.In, v.Out = nil, nil
		} else {
			v.Complete(cause)
		}
	}
	c.guests = c.guests[:0]
}
