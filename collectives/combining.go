package collectives

import (
	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// The combining algorithms pass references instead of data. Runs of 64 leaves
// meet; the last to arrive merges the operands of its party where they are, and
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
		start := party[0].Count * len(send)
		end := start
		for _, v := range party {
			move(all[end:][:len(v.In)], v.In)
			end += len(v.In)
		}
		return all[start:end]
	})
}

// combine climbs the tree. merge is given a party in rank order, whose first
// 2·pairs guests make up pairs in the order of reduction. It returns the
// party's operand, and may use the Out of any guest.
func (c *Call) combine(in, out []byte, merge func(party []*actors.Visit, pairs int) []byte) {
	o := newOrder(c.size)
	leaf, lowest := max(c.rank/2, c.rank-o.extra), c.rank
	for level := 0; c.err == nil; level++ {
		below := level * wideBits // each guest stands for 1<<below leaves
		first := leaf &^ (wide<<below - 1)
		end := min(first+wide<<below, o.leaves)
		guests, seat, pairs := (end-first)>>below, (leaf-first)>>below, 0
		if level == 0 {
			guests, seat = o.rank(end)-o.rank(first), c.rank-o.rank(first)
			pairs = guests - (end - first)
		}

		if level == len(c.visits) {
			c.visits = append(c.visits, new(actors.Visit))
		}
		v := c.visits[level]
		v.Prepare(pml.Send, nil)
		v.Envelope.Set(c.context(), c.signature, c.rank, c.tag)
		v.Level, v.Guests, v.Seat, v.Count, v.In, v.Out = level, guests, seat, lowest, in, out
		party := c.attend(o.rank(first), v)
		if party == nil {
			break
		}
		in, out, lowest = merge(party, pairs), party[0].Out, party[0].Count
		if end-first == o.leaves {
			move(out, in)
			break
		}
	}
	c.dismiss(out)
}

// attend makes a visit. If that completes the party, it adds the guests to
// c.guests and returns them by seat.
func (c *Call) attend(host int, v *actors.Visit) []*actors.Visit {
	actor := c.team.Actor
	switch {
	case !c.team.Visit(c.ctx, host, v):
		c.fail(actor.Interrupted(c.ctx))
		actor.Finish(&v.Request)
	case v.Err != nil:
		c.failWith(&v.Request)
	}
	if !v.Last {
		v.In, v.Out = nil, nil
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
