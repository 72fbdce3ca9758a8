package fault

import (
	"errors"
	"fmt"
)

// The causes with which a job ends. Package mpi publishes Rank and Abort as its
// RankError and AbortError.

// A Rank is the failure of one rank of the world.
type Rank struct {
	Rank int
	Err  error
}

func (e *Rank) Error() string { return fmt.Sprintf("rank %d: %v", e.Rank, e.Err) }

// Unwrap returns the rank's error.
func (e *Rank) Unwrap() error { return e.Err }

// An Abort is the error of a rank that has ended the job with a code.
type Abort struct{ Code int }

func (e *Abort) Error() string { return fmt.Sprintf("Abort with code %d", e.Code) }

// A Lost says that a transport can no longer reach a process. Often the real cause is that the
// process has failed.
type Lost struct {
	Process int
	Err     error // names the ranks and the host
}

func (e *Lost) Error() string { return e.Err.Error() }

// Unwrap returns the description.
func (e *Lost) Unwrap() error { return e.Err }

// ClassifyLoss adds the class ErrProcFailed to a job's cause, if that is the loss of a process. A Lost
// does not have the class itself, because within a job that marks what only follows from a failure.
func ClassifyLoss(cause error) error {
	if _, lost := errors.AsType[*Lost](cause); !lost {
		return cause
	}
	if rank, ok := cause.(*Rank); ok { //nolint:errorlint // unwrapping would drop the text around it
		return &Rank{rank.Rank, procFailed{rank.Err}}
	}
	return procFailed{cause}
}

// procFailed is an error with that class added, and the same text.
type procFailed struct{ error }

func (e procFailed) Unwrap() []error { return []error{e.error, ErrProcFailed} }

// ExitStatus returns the status, never 0, of a job that has ended with cause.
func ExitStatus(cause error) int {
	if abort, ok := errors.AsType[*Abort](cause); ok {
		return max(int(uint8(abort.Code)), 1)
	}
	if _, ok := errors.AsType[*Rank](cause); !ok && errors.Is(cause, ErrArg) {
		return 2
	}
	return 1
}
