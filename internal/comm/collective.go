package comm

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/race"
)

// A collective is one rank's part in one: the call that runs the algorithm, and the
// collectives.Messenger that connects it to the rank's actor. An error revokes
// the communicator, because the other ranks would wait for this one for ever.
type collective struct {
	call        collectives.Call
	comm        *Comm
	ctx         context.Context
	description collectives.Description // for errors, which need no OpCode
	identity    pml.Collective
	aborted     error // for which abort has run
	isBlocking  bool
	isOpen      bool // it is a blocking one that comm.open lists

	requests []*pml.Request // the first active are pending
	active   int
	payloads []*pml.Request // those of them that borrow or allocate
	combiner combiner
}

// Collective makes a blocking collective on slices.
func (c *Comm) Collective(ctx context.Context, a *collectives.Arguments) error {
	if race.Enabled {
		c.showWrites(a)
	}
	if c.owner.instruments != nil {
		return c.instrumentedCollective(ctx, a)
	}
	k, returned := c.newCollective(ctx, &a.Description, untagged, isSmall(a)), false
	defer k.unwindUnless(&returned)
	k.call.Enter()
	k.call.Run(a)
	returned = true
	return k.end()
}

// Steps makes a blocking collective that consists of whatever algorithms steps runs.
func (c *Comm) Steps(ctx context.Context, d *collectives.Description, steps func(*collectives.Call)) error {
	if c.owner.checksOrder() {
		return c.observedSteps(ctx, d, false, nil, steps)
	}
	k, returned := c.newCollective(ctx, d, untagged, false), false
	defer k.unwindUnless(&returned)
	k.call.Enter()
	steps(&k.call)
	returned = true
	return k.end()
}

// observedSteps is Steps for a call whose order is checked, or whose buffers o has claimed. Steps
// shares no function with it, because one more frame would double the stack of a rank that calls Split.
func (c *Comm) observedSteps(ctx context.Context, d *collectives.Description, small bool, o *observation, steps func(*collectives.Call)) error {
	if c.owner.checksOrder() {
		s := sequence{comm: c}
		if err := s.enter(d.Name.String(), true); err != nil {
			return err
		}
		defer s.exit()
	}
	k, returned := c.newCollective(ctx, d, untagged, small), false
	defer k.unwindUnless(&returned)
	if o != nil {
		k.compareBuffers(o)
	}
	k.call.Enter()
	steps(&k.call)
	returned = true
	return k.end()
}

// WireUpSteps is Steps on the world for the leaders of its processes, before any body runs.
// It takes the tag 0, which comes before all others, and leaves out Enter, whose barrier needs every rank.
func (p *Process) WireUpSteps(leader *actors.Rank, world *actors.Group, leaders []int, steps func(*collectives.Call)) error {
	c := p.newRank(leader, nil).newComm(world, &Layout{process: p, members: world.Members, leaders: leaders}, leader.World())
	k := c.newCollective(p.Job.Context(), &collectives.Description{Name: collectives.Allgather}, 0, false)
	k.call.Among(leaders, func() { steps(&k.call) })
	return k.end()
}

// nextTag fixes a collective's place in the communicator's order.
func (c *Comm) nextTag() int { return int(c.started.Add(1) & math.MaxInt32) }

// untagged is the tag for a blocking collective, which takes its place in newCollective.
const untagged = -1

// maxSmall is the most bytes of arguments for which a rank uses the collective that it keeps. A
// larger call could leave that with a large scratch buffer, which only the pool lets the collector have.
const maxSmall = 16 << 10

func isSmall(a *collectives.Arguments) bool {
	return len(a.Send)+len(a.Recv) <= maxSmall && a.Pattern < collectives.Gatherv
}

func (c *Comm) newCollective(ctx context.Context, d *collectives.Description, tag int, small bool) *collective {
	k := c.owner.kept
	if k == nil || !small || !c.owner.keptInUse.CompareAndSwap(0, 1) {
		k, _ = c.owner.process.pools.collectives.Get().(*collective)
	}
	if k == nil {
		k = makeCollective()
	}
	k.isBlocking = tag == untagged
	switch {
	case !k.isBlocking:
	case c.owner.hasRecovery():
		tag, k.isOpen = c.openBlocking(), true
	default:
		tag = c.nextTag()
	}
	k.call.Reset(&c.topology)
	k.comm, k.ctx, k.identity = c, ctx, pml.Collective{Sequence: tag, Digest: d.Signature()}
	own := &k.description // by field, for the reason that memory.CopyWords gives
	own.Name, own.Type, own.Count, own.Root, own.ElementSize = d.Name, d.Type, d.Count, d.Root, d.ElementSize
	if ctx != nil || c.failures() != nil {
		k.failIfBlocked()
	}
	return k
}

// failIfBlocked fails a new collective whose context has ended, or which needs a failed rank.
func (k *collective) failIfBlocked() {
	if c := k.comm; k.ctx != nil && k.ctx.Err() != nil {
		k.call.Fail(k.interrupt())
	} else if err := c.Stop(k.identity.Sequence); err != nil {
		k.call.Fail(k.abort(err))
	}
}

// end returns the collective's error. Neither k nor any buffer is in use afterwards.
func (k *collective) end() error {
	err := k.call.Err()
	if err != nil && k.aborted == nil { // the algorithm's own finding
		_ = k.abort(err)
	}
	if k.isOpen {
		k.comm.closeBlocking(k.identity.Sequence)
	}
	k.ctx, k.aborted, k.isOpen = nil, nil, false
	if r := k.comm.owner; k == r.kept {
		memory.Release(&r.keptInUse, 0)
	} else if !r.Ended() {
		k.forget()
		r.process.pools.collectives.Put(k)
	}
	return err
}

// forget drops the references of an ended collective to its job.
func (k *collective) forget() {
	k.comm = nil
	k.call.Forget()
	if m := k.combiner.message; m != nil {
		m.Forget()
	}
}

func makeCollective() *collective {
	k := new(collective)
	k.call.Init(k)
	return k
}

// Purpose implements pml.Owner.
func (k *collective) Purpose() pml.Purpose {
	return pml.Purpose{Call: k.description.Name.String(), Comm: k.comm.ID, Members: k.comm.Members, Context: k.ctx, Collective: k.identity}
}

// unwindUnless is deferred for an operator that panics or exits its goroutine, which it tells by
// *returned not being set.
func (k *collective) unwindUnless(returned *bool) {
	if *returned {
		return
	}
	reason := recover()
	k.unwind(reason)
	if reason != nil {
		panic(reason)
	}
}

// unwind ends the job. The other ranks could not finish, and the panic is the cause that the
// user needs to see.
func (k *collective) unwind(reason any) {
	k.comm.owner.Fail(actors.Unwinding(reason))
	k.call.Fail(k.abort(fault.ErrAborted))
	k.Dismiss()
}

// explain returns the error for the outcome of a request.
func (k *collective) explain(req *pml.Request) error {
	err := req.Err
	if err == fault.ErrMismatch { //nolint:errorlint // wrapped, it is another rank's finding
		if k.description.ElementSize > 0 && req.Got.Signature() == k.identity.Digest {
			return k.description.LengthMismatch(k.comm.Rank, req.Got.Source(), req.Size, req.Room())
		}
		return k.description.Mismatch(k.comm.Rank, req.Got.Source(), req.Got.Signature())
	}
	if cause := k.comm.Revocation(); cause != nil && errors.Is(err, fault.ErrComm) {
		return cause // the peer has revoked before it freed its end
	}
	return asRevoked(err)
}

// asRevoked makes ErrRevoked of the error that says that a peer has left a collective and freed its end,
// as its revocation is on the way.
func asRevoked(err error) error {
	if errors.Is(err, fault.ErrComm) && !errors.Is(err, fault.ErrRevoked) {
		return fmt.Errorf("%w: %w", fault.ErrRevoked, err)
	}
	return err
}

// interrupt is abort for a collective whose context has ended.
func (k *collective) interrupt() error { return k.abort(k.comm.owner.Err(k.ctx)) }

// abort ends the collective for every rank, ends the pending requests, and returns err.
func (k *collective) abort(err error) error {
	err = k.comm.leave(k.description.Name, err)
	k.aborted = err
	r := k.comm.owner
	r.Lock()
	defer r.Unlock()
	// Receives go first: a peer may wait for its loan before it returns ours.
	for _, sends := range [...]bool{false, true} {
		for _, req := range k.pending() {
			if req.IsSend() == sends {
				r.Abandon(req, err)
				req.Return()
			}
		}
	}
	k.retire()
	return err
}

// leave releases the other ranks from a call that this one gives up with err, and returns the call's error.
// If the rank has failed, that releases them, and its goroutines must not revoke what the survivors use.
func (c *Comm) leave(call collectives.Name, err error) error {
	if !isKnownToAll(err) {
		if failure := c.Failure(c.Rank); failure != nil {
			return failure.Err()
		}
		c.Revoke(c.causeOfLeaving(call, err))
	}
	return err
}

// causeOfLeaving returns the error with which the rank has left a call, as the other ranks get it.
func (c *Comm) causeOfLeaving(call collectives.Name, err error) error {
	switch {
	case isKnownToAll(err) || errors.Is(err, fault.ErrRevoked):
		return err
	case errors.Is(err, fault.ErrMismatch):
		return fmt.Errorf("%w: %w", fault.ErrRevoked, err)
	case errors.Is(err, context.DeadlineExceeded):
		// A timeout is one for all. Any other class, such as context.Canceled, would pass for the caller's own doing.
		return fmt.Errorf("%w: rank %d left %v: %w", fault.ErrRevoked, c.Rank, call, context.DeadlineExceeded)
	default:
		return fmt.Errorf("%w: rank %d left %v: %s", fault.ErrRevoked, c.Rank, call, err.Error())
	}
}

// isKnownToAll reports whether err releases the other ranks by itself.
func isKnownToAll(err error) bool {
	return errors.Is(err, fault.ErrAborted) || errors.Is(err, fault.ErrProcFailed)
}
