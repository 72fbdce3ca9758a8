package mpi

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/contexts"
	"github.com/mpigo/mpigo/internal/fault"
)

// Failed returns the ranks of c that are known here to have failed, in rising
// order. Without [WithRecovery] there are none.
func (c *Comm) Failed() []int {
	if !c.exists() {
		return nil
	}
	c.comm.PollFailures()
	return c.comm.Failed()
}

// AckFailed is [Comm.Failed], and acknowledges those failures. Until then a
// receive from AnySource on c gives [ErrProcFailed] rather than wait.
func (c *Comm) AckFailed() []int {
	if !c.exists() {
		return nil
	}
	c.comm.PollFailures()
	return c.comm.AckFailed()
}

// Failure returns why a rank of c has failed, as a [*RankError], or nil if it is not
// known to have. An error from another process keeps its text and its class only.
func (c *Comm) Failure(rank int) error {
	if uint(rank) >= uint(c.Size()) {
		return nil
	}
	if c.comm.Failure(rank) == nil {
		c.comm.PollFailures()
	}
	if f := c.comm.Failure(rank); f != nil {
		return public(&fault.Rank{Rank: f.Rank, Err: f.Cause})
	}
	return nil
}

// Revoke makes every unmatched and every later call on c return [ErrRevoked], on
// all ranks, except Agree, Shrink and Free. It is not a collective: one rank calls
// it to bring the others out of their calls. [Comm.UntilRevoked] tells those that compute.
func (c *Comm) Revoke() error {
	if err := c.intact(); err != nil {
		return c.wrap("Revoke", err)
	}
	c.comm.Revoke(fmt.Errorf("%w by rank %d", ErrRevoked, c.comm.Rank))
	return nil
}

// UntilRevoked returns a context that ends when c is revoked, when [Comm.Context] ends, or when
// cancel is called. A rank that computes makes no call that could return [ErrRevoked], so
// it watches this context instead. Call cancel when the computation is over, and before Free.
//
// After a revocation the context's error is context.Canceled, and context.Cause gives the ErrRevoked.
// Do not give the context to Agree or Shrink, which are meant to go on after a revocation.
func (c *Comm) UntilRevoked() (ctx context.Context, cancel context.CancelFunc) {
	if !c.exists() {
		return context.WithCancel(c.Context())
	}
	ctx, cancel = c.comm.UntilRevoked()
	return contexts.Join(ctx, c.Context()), cancel
}

// Shrink returns a communicator of the ranks of c that have neither failed nor
// returned, in their order, and acknowledges the failures that it leaves out. It is
// a collective that works on a revoked communicator and in spite of failures. A
// rank that fails during it may be in the result, for all members alike. If a
// rank's context ends during it, the others get a result that is revoked.
func (c *Comm) Shrink() (*Comm, error) {
	if err := c.intact(); err != nil {
		return nil, c.wrap("Shrink", err)
	}
	defer c.comm.Span("Shrink").End()
	child, err := c.comm.Shrink(c.ctx)
	return c.derived(child, nil), c.wrap("Shrink", err)
}

// Agree returns whether ok is true on all ranks of c that have neither failed nor
// returned. All survivors get the same answer, even if ranks fail during it. It is
// a collective that works on a revoked communicator. If a rank's context ends
// during it, the rank gets the context's error, but its vote still counts.
//
// Agree and [Comm.Shrink] never return [ErrProcFailed].
func (c *Comm) Agree(ok bool) (bool, error) {
	if err := c.intact(); err != nil {
		return false, c.wrap("Agree", err)
	}
	defer c.comm.Span("Agree").End()
	agreed, err := c.comm.Agree(c.ctx, ok)
	return agreed, c.wrap("Agree", err)
}

// intact is usable for the calls that a revocation does not stop.
func (c *Comm) intact() error {
	if err := c.usable(); !errors.Is(err, ErrRevoked) {
		return err
	}
	return nil
}
