package comm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/fault"
)

// Wrap names the call, the rank and the user's line in err. What ends a call from outside, the
// job or a context, is returned as it is. The communicator may be nil.
//
//nolint:errorlint // those are compared as they are on purpose
func (c *Comm) Wrap(ctx context.Context, call string, err error) error {
	switch {
	case err == nil || err == context.Canceled || err == context.DeadlineExceeded:
		return err
	case c == nil:
		return check.BlameCaller(call, err)
	case err == fault.ErrAborted:
		// A peer process can tell of the job's end before its cause is known here,
		// and what the rank makes of this error must not be taken for that cause.
		<-c.Context().Done()
		return err
	case ctx != nil && errors.Is(err, fault.ErrRevoked) && (ctx.Err() != nil || c.isOverdue(ctx)):
		// Another rank merely saw the same deadline first.
		return cmp.Or(ctx.Err(), context.DeadlineExceeded)
	}
	who := fmt.Sprintf("%s on rank %d", call, c.Rank)
	if c.Rank != c.WorldRank() {
		who += fmt.Sprintf(" (world rank %d)", c.WorldRank())
	}
	return c.owner.process.Misuses.Blame(who, err)
}

// isOverdue reports whether the deadline of ctx has passed, which it does before the timer ends ctx.
// A simulation must not depend on the real clock.
func (c *Comm) isOverdue(ctx context.Context) bool {
	deadline, has := ctx.Deadline()
	return has && c.owner.simulation() == nil && time.Until(deadline) <= 0
}
