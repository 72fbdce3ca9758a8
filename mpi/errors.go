package mpi

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// The classes of error. Test for them with errors.Is.
var (
	ErrRank       = fault.ErrRank       // a source, destination or root is not in the communicator
	ErrTag        = fault.ErrTag        // a tag is not between 0 and 2^31-1
	ErrType       = fault.ErrType       // a type cannot be sent, or does not match the message's
	ErrCount      = fault.ErrCount      // a slice has the wrong length
	ErrBuffer     = fault.ErrBuffer     // buffers overlap, other than in place
	ErrRequest    = fault.ErrRequest    // a request was used after it gave its result
	ErrComm       = fault.ErrComm       // a communicator is nil or freed, or its rank has returned
	ErrArg        = fault.ErrArg        // any other argument, or a parameter, is invalid
	ErrTruncate   = fault.ErrTruncate   // a message is longer than the buffer
	ErrAborted    = fault.ErrAborted    // the job is ending because of a failure elsewhere
	ErrMismatch   = fault.ErrMismatch   // ranks disagree about a collective, or a message was never received
	ErrRevoked    = fault.ErrRevoked    // a member has called Revoke, or a collective was cancelled or has failed
	ErrDeadlock   = fault.ErrDeadlock   // ends a job that cannot go on
	ErrProcFailed = fault.ErrProcFailed // under WithRecovery, the call needs a rank that has failed
)

// A RankError is the failure of one rank: the error that its body returned, a
// panic with its stack, or an [*AbortError].
type RankError struct {
	Rank int // in the world
	Err  error
}

func (e *RankError) Error() string { return (*fault.Rank)(e).Error() }

// Unwrap returns e.Err.
func (e *RankError) Unwrap() error { return e.Err }

// An AbortError says that a rank called [Comm.Abort].
type AbortError struct {
	Code int
}

func (e *AbortError) Error() string { return (*fault.Abort)(e).Error() }

// errorf returns an error of the given class about a call on c.
func (c *Comm) errorf(call string, class error, format string, args ...any) error {
	return c.wrap(call, fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...)))
}

// wrap names the call, the rank and the line in err. What ends a call from outside, the
// job or a context, is returned as it is.
//
//nolint:errorlint // those are compared as they are on purpose
func (c *Comm) wrap(call string, err error) error {
	switch {
	case err == ErrAborted:
		// A peer process can tell of the job's end before its cause is known here,
		// and what the rank makes of this error must not be taken for that cause.
		<-c.comm.Context().Done()
		return err
	case err == nil || err == context.Canceled || err == context.DeadlineExceeded:
		return err
	case !c.exists():
		return blameCaller(call, err)
	case c.ctx != nil && c.ctx.Err() != nil && errors.Is(err, ErrRevoked):
		// Another rank merely saw the same deadline first.
		return c.ctx.Err()
	}
	who := fmt.Sprintf("%s on rank %d", call, c.comm.Rank)
	if c.comm.Rank != c.worldRank() {
		who += fmt.Sprintf(" (world rank %d)", c.worldRank())
	}
	return blame(c.pools.misuses, who, err)
}

// blame is locate, and logs a misuse unless log is nil.
func blame(log *misuseLog, who string, err error) error {
	site, err := locate(who, err)
	log.add(site, err)
	return err
}

// blameCaller is blame for a call whose arguments belong to no rank.
func blameCaller(call string, err error) error {
	site, err := locate(call, err)
	logForCaller(site, err)
	return err
}

// locate puts before err who has met it, and the user's line if this goroutine has one.
func locate(who string, err error) (stacks.Site, error) {
	_, site := stacks.Caller()
	if site.File != "" {
		who = fmt.Sprintf("%s, at %v", who, site)
	}
	return site, fmt.Errorf("%s: %w", who, err)
}
