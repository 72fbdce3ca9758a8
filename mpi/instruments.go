package mpi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/trace"
	"github.com/mpigo/mpigo/runtime"
)

// instruments are what the parameters check, trace and stats attach to a rank.
// Without any of those it has none, and a call pays for one comparison.
type instruments struct {
	audit *audit      // or nil
	log   *trace.Rank // or nil
}

// runBody runs the body of a rank with the instruments that its job asks for.
func runBody(world *runtime.Comm, shared *commons, body func(*Comm) error) error {
	c, log := &Comm{comm: world, pools: &pools{commons: shared}}, world.Log()
	if log != nil {
		c.instruments = &instruments{log: log}
		defer log.End()
	}
	if !world.Engine.Check {
		return body(c)
	}
	a := new(audit)
	c.instruments = &instruments{a, log}
	err := body(c)
	if err == nil && world.Context().Err() == nil {
		c.convict(a.unfinished())
	}
	return err
}

// A span is a call that is being timed, or nil. Without instruments, making and
// ending one are comparisons that the compiler inlines.
type span struct {
	log   *trace.Rank
	call  string
	start trace.Time
}

func (c *Comm) isInstrumented() bool { return c != nil && c.instruments != nil }

func (c *Comm) span(call string) *span {
	if c == nil || c.instruments == nil {
		return nil
	}
	return c.instruments.span(call)
}

//go:noinline
func (in *instruments) span(call string) *span {
	if in.log == nil {
		return nil
	}
	function, _, _ := strings.Cut(call, " ") // as in "Start of SendInit"
	return &span{in.log, function, in.log.Now()}
}

func (s *span) end() {
	if s != nil {
		s.log.Call(s.call, s.start)
	}
}

// An observation is what the instruments keep about an operation.
type observation struct {
	claim   *claim
	message *trace.Message // as far as it is known at the start
}

// observe enters an operation that is about to start with the given buffers, or
// says why it must not.
func (op *operation) observe(call string, reads, writes [][]byte) (err error) {
	op.observation = new(observation)
	if a := op.comm.instruments.audit; a != nil {
		op.observation.claim, err = a.claim(call, reads, writes)
		op.comm.convict(err)
	}
	return err
}

// observeMessage is observe for a send to dest, or a receive.
func (op *operation) observeMessage(dest, tag int) error {
	c, sent := op.comm, op.Mode <= pml.Ssend
	reads, writes := [][]byte{op.Buf}, [][]byte(nil)
	if !sent {
		reads, writes = nil, reads
	}
	err := op.observe(op.call, reads, writes)
	if log := c.instruments.log; log != nil && op.Mode <= pml.Allocate {
		now := log.Now()
		op.observation.message = &trace.Message{
			Comm: c.comm.ID, Source: c.comm.Actor.World(), Dest: c.comm.World(dest), Tag: tag, Bytes: len(op.Buf),
			Sent: sent, Started: now, At: now,
		}
	}
	return err
}

// expectWait marks an operation whose request the user is about to get.
func (op *operation) expectWait() {
	if op.observation == nil {
		_ = op.observe(op.call, nil, nil) // without buffers nothing is refused
	}
	if claim := op.observation.claim; claim != nil {
		op.comm.instruments.audit.expectWait(claim)
	}
}

// releaser returns what gives the operation's buffers back to a user who has
// learnt of its completion otherwise than by its result. That must not block.
func (op *operation) releaser() func() {
	if op.observation == nil || op.observation.claim == nil {
		return func() {}
	}
	a, claim := op.comm.instruments.audit, op.observation.claim
	return func() { a.release(claim) }
}

// conclude ends what observe began, for an operation that ended with err and
// whose result is being taken. It returns the error to give.
func (op *operation) conclude(err error) error {
	c, o := op.comm, op.observation
	if m, log := o.message, c.instruments.log; m != nil && err == nil {
		if !m.Sent {
			m.Source, m.Tag, m.Bytes, m.At = c.comm.World(op.Got.Source()), op.Got.Tag(), op.Size, log.Now()
		}
		log.Message(*m)
	}
	if o.claim == nil {
		return err
	}
	verdict := c.instruments.audit.settle(o.claim)
	c.convict(verdict)
	return cmp.Or(err, verdict)
}

// convict ends the job for what the audit has found, if anything. A program that
// ignored the error would otherwise pass.
func (c *Comm) convict(err error) {
	if err != nil {
		c.comm.Actor.Fail(fmt.Errorf("check: %w", err))
	}
}
