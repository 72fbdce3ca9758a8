package comm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A sequence is a series of calls that all members of a communicator must start in one order.
// Agree and Shrink are numbered apart from the other collectives.
type sequence struct {
	comm       *Comm
	agreements bool
}

// A blockingCall is a collective that a goroutine of the rank is in.
type blockingCall struct {
	sequence
	name string
	site stacks.Site // only under check, because finding it would slow a large simulation
}

// blockingCalls finds a collective that starts while another goroutine of the rank is in a blocking
// one of the same sequence. The scheduler then decides which is first, and may decide otherwise on another rank.
//
// A program could know the order from a third rank, so only check and a simulation refuse this.
type blockingCalls struct {
	mu    sync.Mutex
	calls []blockingCall
}

// checksOrder reports whether the rank has such a list.
func (r *rank) checksOrder() bool {
	return r.instruments != nil && (r.instruments.audit != nil || r.instruments.simulation != nil)
}

// enter ends the job and returns an error if the rank is in a blocking call of s. Otherwise
// it lists a call that blocks, for which exit must follow.
func (s sequence) enter(name string, blocks bool) error {
	r := s.comm.owner
	own, b := blockingCall{sequence: s, name: name}, &r.instruments.blocking
	if blocks && r.process.Check {
		_, own.site = stacks.Caller()
	}
	b.mu.Lock()
	i := slices.IndexFunc(b.calls, s.has)
	if i < 0 {
		if blocks {
			b.calls = append(b.calls, own)
		}
		b.mu.Unlock()
		return nil
	}
	other := b.calls[i]
	b.mu.Unlock()

	_, own.site = stacks.Caller()
	err := fault.Classify(fmt.Sprintf("%v began on %v while another goroutine of the rank was in %v, so the ranks may disagree about their order; "+
		"give each goroutine its own communicator from Dup", own, s.comm.ID, other), fault.ErrMismatch)
	r.Fail(err)
	return err
}

func (s sequence) exit() {
	b := &s.comm.owner.instruments.blocking
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls = slices.DeleteFunc(b.calls, s.has)
}

func (s sequence) has(call blockingCall) bool { return call.sequence == s }

func (c blockingCall) String() string {
	if c.site.File == "" {
		return c.name
	}
	return fmt.Sprintf("%s at %v", c.name, c.site)
}
