package mpi

import (
	"context"
	"fmt"
	"io"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/contexts"
)

// Special ranks and tags. They lie far from every rank and from each other, so that
// a slip such as rank-2 on rank 0 is an error and not a wildcard. Each fits an int32.
const (
	AnySource = pml.AnySource  // as a source, matches every sender
	AnyTag    = pml.AnyTag     // as the tag of a receive, matches every tag
	ProcNull  = comm.ProcNull  // as a source or destination, makes the call do nothing
	Undefined = comm.Undefined // no rank, index or color
)

// A Comm is one rank's handle on a communicator: an ordered set of ranks with a
// space of messages of its own.
type Comm struct {
	comm     *comm.Comm
	ctx      context.Context // from WithContext, or nil
	topology *topology       // from Cart or Graph, or nil
}

// endless is the context of a call that has none. It is nil, which costs nothing.
var endless context.Context

var errNilComm = fmt.Errorf("%w: it is nil", ErrComm)

func (c *Comm) exists() bool { return c != nil && c.comm != nil }

// usable says why c takes no calls, whatever its context, or returns nil.
func (c *Comm) usable() error {
	if !c.exists() {
		return errNilComm
	}
	if c.comm.Healthy() {
		return nil
	}
	return c.comm.Err(endless)
}

// Rank returns the caller's rank, from 0 to Size()-1, or Undefined if c is nil.
func (c *Comm) Rank() int {
	if !c.exists() {
		return Undefined
	}
	return c.comm.Rank
}

// Size returns the number of ranks, or 0 if c is nil.
func (c *Comm) Size() int {
	if !c.exists() {
		return 0
	}
	return c.comm.Size
}

// Hostname returns the name that the rank's host has for itself, however the launcher was told of
// that host. Two hosts may have one name; [Comm.SplitBy] tells them apart.
func (c *Comm) Hostname() string {
	if !c.exists() {
		return ""
	}
	return c.comm.Hostname()
}

// Context returns a context that ends when the job fails or finishes, or when
// one given to [Comm.WithContext] ends. A long computation can watch it.
// Under [WithRecovery] it also ends when a goroutine of [Comm.Go] fails the rank.
// A revocation does not end it, so that a program can recover; see [Comm.UntilRevoked].
func (c *Comm) Context() context.Context {
	switch {
	case !c.exists():
		return context.Background()
	case c.ctx == nil:
		return c.comm.Context()
	}
	return contexts.Join(c.ctx, c.comm.Context())
}

// WithContext returns the same communicator, whose calls honour ctx as well.
// Communicators derived from it do not inherit ctx.
//
// When ctx ends, an unmatched send or receive is withdrawn and returns ctx's
// error, and the communicator stays usable; a matched transfer finishes. A
// collective cannot be withdrawn, so cancelling one revokes the communicator:
// on every rank its calls then return [ErrRevoked].
//
// To keep c usable after a timeout, make the collectives on a communicator from [Comm.Dup], and make
// that without the timeout. If a deadline has ended the collective, the others' ErrRevoked is also
// context.DeadlineExceeded. It is never context.Canceled, which always means the caller's own
// cancellation. A call that meets a revocation after its own deadline returns context.DeadlineExceeded
// alone. A revocation does not end [Comm.Context]; see [Comm.UntilRevoked].
func (c *Comm) WithContext(ctx context.Context) *Comm {
	if !c.exists() || ctx == nil {
		return c
	}
	if c.ctx != nil {
		ctx = contexts.Join(ctx, c.Context()) // so that the join ends with the job at the latest
	}
	return &Comm{c.comm, ctx, c.topology}
}

// Stdout returns the rank's standard output. It writes whole lines, of up to 16 MiB, so that the lines
// of different ranks do not mix. An unfinished line is written when the body returns.
func (c *Comm) Stdout() io.Writer {
	if !c.exists() {
		return io.Discard
	}
	return c.comm.Stdout()
}

// Report says what every rank of the job is doing now: each call that waits, with its
// arguments, and the line of every other rank. It is not a collective, and disturbs no
// rank. If ctx ends before every process has answered, it returns ctx's error, and a text
// that names those which have not. The wording may change.
//
// SIGUSR1 asks for the same report. Send it to mpirun-go, or to a program that calls [Main] without
// mpirun-go; under Slurm or Hydra, send it to the task of rank 0. That report names any process that
// does not answer within 2 s. mpirun-go also passes the signal on to the processes. Go programs ignore
// it, but a wrapper script must exec its program or trap the signal.
func (c *Comm) Report(ctx context.Context) (string, error) {
	err := c.intact()
	if err == nil && ctx == nil {
		err = fmt.Errorf("%w: ctx is nil", ErrArg)
	}
	if err != nil {
		return "", c.wrap("Report", err)
	}
	defer c.comm.Span("Report").End()
	text, err := c.comm.Report(contexts.Join(ctx, c.Context()))
	return text, c.wrap("Report", err)
}

// Abort ends the job with an [*AbortError]. It returns [ErrAborted], for the
// body to return. Under [Main] the low byte of code is the exit status, or 1 if
// that is 0.
func (c *Comm) Abort(code int) error {
	if !c.exists() {
		return c.wrap("Abort", errNilComm)
	}
	c.comm.Abort(code)
	return ErrAborted
}

// Free releases the caller's end of c, without waiting for the other ranks.
// Operations that have started still complete; messages that no receive has
// been posted for are dropped. It does nothing if c is nil.
func (c *Comm) Free() error {
	if !c.exists() {
		return nil
	}
	return c.wrap("Free", c.comm.Free())
}
