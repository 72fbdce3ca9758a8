package mpi

import (
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
)

// The classes of error. Test for them with errors.Is.
var (
	ErrRank       = fault.ErrRank       // a source, destination or root is not in the communicator
	ErrTag        = fault.ErrTag        // a tag is not between 0 and 2^31-1
	ErrType       = fault.ErrType       // a type cannot be sent, or does not match the message's
	ErrCount      = fault.ErrCount      // a slice has the wrong length
	ErrBuffer     = fault.ErrBuffer     // buffers overlap in a way that the call does not allow, or Bsend has no room
	ErrRequest    = fault.ErrRequest    // a request was used after it gave its result
	ErrComm       = fault.ErrComm       // a communicator is nil or freed, or its rank has returned
	ErrArg        = fault.ErrArg        // any other argument, or a parameter, is invalid
	ErrTruncate   = fault.ErrTruncate   // a message is longer than the buffer
	ErrAborted    = fault.ErrAborted    // the job is ending because of a failure elsewhere
	ErrMismatch   = fault.ErrMismatch   // ranks disagree about a collective, or a message was never received
	ErrRevoked    = fault.ErrRevoked    // a member has called Revoke, or a collective was cancelled or has failed
	ErrDeadlock   = fault.ErrDeadlock   // ends a job that cannot go on
	ErrProcFailed = fault.ErrProcFailed // under WithRecovery, the call needs a rank that has failed; from Join, a process was lost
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

// wrap names the call, the rank and the user's line in err.
func (c *Comm) wrap(call string, err error) error {
	if c == nil {
		c = new(Comm)
	}
	return c.comm.Wrap(c.ctx, call, err)
}

// refuse returns the request of a call that cannot start.
func (c *Comm) refuse(call string, err error) Request {
	if c == nil {
		c = new(Comm)
	}
	return Request(c.comm.Refuse(c.ctx, call, err))
}
