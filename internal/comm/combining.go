package comm

import (
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/collectives"
)

// A combiner is a collective's state in the algorithms that pass references instead of data.
type combiner struct {
	message *actors.Contribution
	own     *collectives.Contribution // that message stands for
	held    []*actors.Contribution    // to be dismissed
}

var spinPolicies = [...]actors.Spin{
	collectives.Park: actors.SpinNever, collectives.Yield: actors.SpinAsUsual, collectives.Spin: actors.SpinLong,
}

// Contribute implements collectives.Messenger.
func (k *collective) Contribute(own *collectives.Contribution, held []*collectives.Contribution) ([]*collectives.Contribution, error) {
	c, state := k.comm, &k.combiner
	if state.message == nil {
		state.message = &actors.Contribution{Call: k}
	}
	m := state.message
	k.address(&m.Envelope, c.Rank)
	state.own, m.Level, m.Total = own, own.Level, own.Count
	err := c.owner.Contribute(k.ctx, c.Group, own.Home, m, spinPolicies[own.Policy], func() { _ = k.interrupt() })
	switch {
	case err == nil && m.Combiner:
		held = state.hold(held)
	case err != nil && k.aborted == nil:
		_ = k.abort(k.explain(&m.Request))
	}
	if k.aborted != nil {
		k.Dismiss()
	}
	return held, k.aborted
}

// hold appends the contributions of the node that the rank has completed.
func (c *combiner) hold(held []*collectives.Contribution) []*collectives.Contribution {
	first, firstMessage, count := len(held), len(c.held), c.message.Total
	held, c.held = slices.Grow(held, count)[:first+count], slices.Grow(c.held, count)[:firstMessage+count]
	for m := c.message; m != nil; m = m.Earlier {
		contributor, _ := m.Call.(*collective)
		own := contributor.combiner.own
		held[first+own.Index], c.held[firstMessage+own.Index] = own, m
	}
	return held
}

// Dismiss implements collectives.Messenger. After an error it passes that on.
func (k *collective) Dismiss() {
	var cause error
	if k.aborted != nil {
		cause = k.comm.causeOfLeaving(k.description.Name, k.aborted)
	}
	// The upper levels go first, so that their ranks can dismiss those that they hold.
	for _, m := range slices.Backward(k.combiner.held) {
		if m != k.combiner.message {
			m.Complete(cause)
		}
	}
	k.combiner.held = k.combiner.held[:0]
}
