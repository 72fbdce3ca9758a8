package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
)

// The exit statuses that the launcher gives of its own accord.
const (
	StatusFailed        = 1
	StatusUsage         = 2
	statusTimeout       = 110
	statusNotExecutable = 126
	statusMissing       = 127
	statusSignal        = 128 // plus the signal's number
	statusBrokenPipe    = statusSignal + int(syscall.SIGPIPE)
)

// An Error ends the launcher with a status.
type Error struct {
	Status int
	Err    error // nil if there is nothing to say
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func usage(format string, args ...any) error { return &Error{StatusUsage, fmt.Errorf(format, args...)} }

// A failure is a reason to end a job.
type failure struct {
	Error          // for the user
	cause    error // for the processes
	reporter int   // the process that told of it, or nobody
}

func newFailure(status int, cause error) *failure {
	f := &failure{Error: Error{status, cause}, cause: cause, reporter: nobody}
	if status == statusBrokenPipe {
		f.Err = nil // as in a shell: whoever closed the pipe has read enough
	}
	return f
}

func interruption(sig os.Signal) *failure {
	number := int(sig.(syscall.Signal))
	return newFailure(statusSignal+number, fmt.Errorf("the job was ended by signal %d (%v)", number, sig))
}

func timedOut(limit time.Duration) *failure {
	f := newFailure(statusTimeout, fmt.Errorf("the job did not end within its --timeout of %v", limit))
	f.cause = fmt.Errorf("%w: %w", f.cause, context.DeadlineExceeded)
	return f
}

func unwritable(err error) *failure {
	status := StatusFailed
	if errors.Is(err, syscall.EPIPE) {
		status = statusBrokenPipe
	}
	return newFailure(status, fmt.Errorf("cannot pass on the job's output: %w", err))
}

// reported is the failure that p has told of.
func (p *process) reported(cause error) *failure {
	text := fmt.Errorf("%s: %s: %w", p.host.Name, p.name(), cause)
	if _, namesRank := errors.AsType[*fault.Rank](cause); namesRank {
		text = fmt.Errorf("%s: %w", p.host.Name, cause)
	}
	return &failure{Error{fault.ExitStatus(cause), text}, cause, p.Index}
}

// lost is a failure of p that it could not tell of.
func (p *process) lost(status int, what string) *failure {
	err := fmt.Errorf("%s: %s: %s %s", p.host.Name, p.name(), p.command, what)
	return newFailure(status, &fault.Lost{Process: p.Index, Err: err})
}

// exitFailure returns what is wrong with the way that p has exited, if anything.
func (p *process) exitFailure() *failure {
	switch {
	case p.exit.Status != 0:
		return p.lost(p.exit.Status, p.exit.How)
	case p.joined && !p.finished:
		return p.lost(StatusFailed, p.exit.How+" before its ranks had returned")
	}
	return nil
}
