package comm

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/trace"
	"github.com/mpigo/mpigo/internal/typemap"
)

// instruments are what a simulation and the parameters check, trace and stats attach to a rank.
// Without any of those it has none, and a call pays for one comparison.
type instruments struct {
	audit      *check.Audit       // or nil
	log        *trace.Rank        // or nil
	simulation *actors.Simulation // or nil
	clockReads atomic.Int64       // in a simulation, since the last call of another kind
	blocking   blockingCalls
}

func (r *rank) runInstrumented(world *Comm, body func(*Comm) error) error {
	in := &instruments{simulation: r.process.Job.Simulation}
	r.instruments = in
	if recorder := r.process.Recorder; recorder != nil {
		in.log = recorder.Begin(r.World())
		defer in.log.End()
	}
	if r.process.Check {
		in.audit = new(check.Audit)
	}
	if in.simulation != nil {
		r.enterFootprint(world)
	}
	err := body(world)
	if in.audit != nil && err == nil && world.Context().Err() == nil && world.Failure(world.Rank) == nil {
		r.failCheck(in.audit.Unfinished())
	}
	return err
}

// failCheck ends the job for what the audit has found, if anything. A program that
// ignored the error would otherwise pass.
func (r *rank) failCheck(err error) {
	if err != nil {
		r.Fail(fmt.Errorf("check: %w", err))
	}
}

// A Span is a call that is being timed, or nil. Without instruments, making and
// ending one are comparisons that the compiler inlines.
type Span struct {
	rank  *rank
	call  string
	start trace.Moment
}

// Span begins one. The calls of this package on messages and slices do that themselves.
func (c *Comm) Span(call string) *Span { return c.owner.span(call) }

func (r *rank) span(call string) *Span {
	if r.instruments == nil {
		return nil
	}
	return r.beginSpan(call)
}

func (r *rank) beginSpan(call string) *Span {
	in := r.instruments
	if in.simulation != nil {
		r.beginSimulatedCall()
	}
	switch {
	case in.log == nil && r.MayBeKilled():
		return &Span{rank: r}
	case in.log == nil:
		return nil
	}
	function, _, _ := strings.Cut(call, " ") // as in "Start of SendInit"
	return &Span{r, function, in.log.Moment()}
}

// End records the call. If a fault has killed the rank meanwhile, it does not return.
func (s *Span) End() {
	if s != nil {
		s.end()
	}
}

func (s *Span) end() {
	if log := s.rank.instruments.log; log != nil {
		log.Call(s.call, s.start)
	}
	s.rank.ExitIfKilled()
}

// An observation is what the instruments keep about an operation.
type observation struct {
	span    *Span // of a blocking call
	claim   *check.Claim
	message *trace.Message // as far as it is known at the start
}

// observe enters an operation that is about to start with the given buffers, or
// says why it must not.
func (r *rank) observe(call string, reads, writes []typemap.Buffer) (o *observation, err error) {
	o = new(observation)
	if a := r.instruments.audit; a != nil {
		o.claim, err = a.Claim(call, reads, writes)
		r.failCheck(err)
	}
	return o, err
}

// observeCall is observe for a point-to-point call with a peer. A blocking call's span lasts until
// its result is taken.
func (c *Comm) observeCall(call *Call, peer int, read, written typemap.Buffer) (*observation, error) {
	if peer == ProcNull {
		read, written = typemap.Buffer{}, typemap.Buffer{}
	}
	o, err := c.owner.observe(call.Name, []typemap.Buffer{read}, []typemap.Buffer{written})
	if call.Form == Blocking {
		o.span = c.Span(call.Name)
	}
	return o, err
}

func (c *Comm) instrumentedSend(ctx context.Context, s *Send) (Request, error) {
	if s.Form >= Nonblocking {
		defer c.Span(s.Name).End()
	}
	var err error
	s.observation, err = c.observeCall(s.Call, s.Dest, s.Data(), typemap.Buffer{})
	if err != nil {
		return c.sendOperation(ctx, s, true, err)
	}
	if s.Dest != ProcNull {
		s.observation.message = c.traceMessage(s.Dest, s.Tag, s.Data().Size(), true)
		if claim := s.observation.claim; claim != nil {
			e := check.Envelope{Comm: uint64(c.ID), Source: c.WorldRank(), Dest: c.Members.World(s.Dest), Tag: s.Tag}
			c.owner.process.Sends.Add(e, claim.Site())
		}
	}
	return c.Send(ctx, s)
}

func (c *Comm) instrumentedReceive(ctx context.Context, rc *Receive) *operation {
	if rc.Form >= Nonblocking {
		defer c.Span(rc.Name).End()
	}
	var err error
	rc.observation, err = c.observeCall(rc.Call, rc.Source, typemap.Buffer{}, rc.Data())
	if err != nil {
		rc.Source = ProcNull
	} else if rc.Source != ProcNull && rc.Mode < pml.Probe {
		rc.observation.message = c.traceMessage(c.Rank, rc.Tag, 0, false)
	}
	op := c.startReceive(ctx, rc)
	if err != nil {
		op.Err = err
	}
	return op
}

func (c *Comm) traceMessage(dest, tag, bytes int, sent bool) *trace.Message {
	log := c.owner.instruments.log
	if log == nil {
		return nil
	}
	now := log.Moment()
	return &trace.Message{
		Comm: c.ID, Source: c.WorldRank(), Dest: c.Members.World(dest), Tag: tag, Bytes: bytes, Sent: sent, Started: now.Order, At: now,
	}
}

// buffersOf lists what a collective sends, or what it receives.
func buffersOf(whole []byte, parts [][]byte, edges []collectives.Edge) []typemap.Buffer {
	buffers := []typemap.Buffer{typemap.Contiguous(whole)}
	for _, part := range parts {
		buffers = append(buffers, typemap.Contiguous(part))
	}
	for _, edge := range edges {
		buffers = append(buffers, edge.Buffer)
	}
	return buffers
}

// collectiveBuffers lists what the rank's part in a collective reads, and what it writes.
func (c *Comm) collectiveBuffers(a *collectives.Arguments) (reads, writes []typemap.Buffer) {
	reads, writes = buffersOf(a.Send, a.SendParts, a.Out), buffersOf(a.Recv, a.RecvParts, a.In)
	switch isRoot := c.Rank == a.Root; a.Pattern {
	case collectives.Bcast:
		if isRoot {
			reads, writes = writes, nil
		}
	case collectives.Reduce, collectives.Gather, collectives.Gatherv:
		if !isRoot {
			writes = nil
		}
	case collectives.Scatter, collectives.Scatterv:
		if !isRoot {
			reads = nil
		}
	}
	return reads, writes
}

func (c *Comm) observeCollective(a *collectives.Arguments) (*observation, error) {
	reads, writes := c.collectiveBuffers(a)
	return c.owner.observe(a.Name.String(), reads, writes)
}

func (c *Comm) instrumentedCollective(ctx context.Context, a *collectives.Arguments) error {
	defer c.Span(a.Name.String()).End()
	o, err := c.observeCollective(a)
	if err != nil {
		return err
	}
	defer c.owner.release(o)
	return c.observedSteps(ctx, &a.Description, isSmall(a), o, func(call *collectives.Call) { call.Run(a) })
}

// expectWait marks an operation whose request the user is about to get.
func (op *operation) expectWait() {
	r := op.comm.owner
	if op.observation == nil {
		op.observation, _ = r.observe(op.name(), nil, nil) // without buffers nothing is refused
	}
	if claim := op.observation.claim; claim != nil {
		r.instruments.audit.ExpectWait(claim)
	}
}

// release gives an operation's buffers back to a user who has learnt of its completion
// otherwise than by its result. It does not block, and o may be nil.
func (r *rank) release(o *observation) {
	if o != nil && o.claim != nil {
		r.instruments.audit.Release(o.claim)
	}
}

// settle ends what observe began, for an operation that ended with err and
// whose result is being taken. It returns the error to give.
func (op *operation) settle(err error) error {
	r, o := op.comm.owner, op.observation
	defer o.span.End()
	if m, log := o.message, r.instruments.log; m != nil && err == nil {
		if !m.Sent {
			m.Source, m.Tag, m.Bytes, m.At = op.comm.Members.World(op.Got.Source()), op.Got.Tag(), op.Size, log.Moment()
		}
		log.Message(*m)
	}
	if o.claim == nil {
		return err
	}
	finding := r.instruments.audit.Settle(o.claim)
	r.failCheck(finding)
	return cmp.Or(err, finding)
}
