package actors

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/internal/ft"
	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Rank is one rank's actor. Any goroutine may use it: a call takes the rank's token with Lock,
// posts its receives, waits through the embedded progress.Rank, and ends with Unlock.
type Rank struct {
	box mailbox.Mailbox
	job *Job
	// Router takes the rank's messages. It is the job's, unless that is simulated.
	Router *Router
	ended  atomic.Bool
	// unsure says that the rank has ended or the job is aborted. It is set from the start if
	// the job's context can end, or a rank fail, before that.
	unsure atomic.Bool

	// The token guards these.
	progress.Rank
	nodes  combiningNodes
	client Client
	// Windows has the rank's ends of those that it has not freed.
	Windows Windows

	IDs    pml.IDs // of the communicators that it leads
	pid    *actor.PID
	fault  *rankFault // nil unless a simulation is to kill the rank
	ending *ending    // nil unless the job outlives its ranks

	watches []*revocationWatch // the token guards them
}

// A Client is the layer that keeps a rank's communicators, in a job that outlives its ranks.
type Client interface {
	// Progress returns pml.Failure.Progress for a rank whose body has failed. It is called without the token.
	Progress() map[pml.Context]pml.Progress
	// RelayRevocations passes on those that the rank knows. It is called with the token, and must not block.
	RelayRevocations()
	// RelayRevocation is RelayRevocations for one communicator.
	RelayRevocation(id pml.Context)
}

func newRank(j *Job, world int, recovery bool) *Rank {
	r := &Rank{job: j, Router: j.Router}
	r.box.Init(world, &j.Router.shared)
	r.box.Matcher.Recovery = recovery
	r.unsure.Store(recovery || j.life.parent.Done() != nil)
	r.Init(j.scheduler, &r.box, (*receiver)(r))
	j.byWorld[world], j.Router.mailboxes[world] = r, &r.box
	if j.Simulation != nil {
		j.Simulation.add(r)
	}
	return r
}

// Besides failure updates and the wire-up, a rank's actor takes
// these messages, and functions to call.
type (
	withdraw struct {
		request *pml.Request
		cause   error
		// failures are to be learnt first, or nil. One of them may be why the send is withdrawn.
		failures *pml.Failures
	}
	revokeComm struct {
		id    pml.Context
		cause error
	}
	abortRank struct{}
)

// ErrEnded is the error of a call by a goroutine that has outlived its rank.
var ErrEnded = fmt.Errorf("%w: the rank's body has returned, or the rank has failed", fault.ErrComm)

// World returns the rank's number in the job.
func (r *Rank) World() int { return r.box.Matcher.Rank() }

// Lock takes the rank's token. The caller must hold no other.
func (r *Rank) Lock() { r.box.Lock() }

// Unlock releases it.
func (r *Rank) Unlock() { r.box.Unlock() }

// SetClient must precede all calls in a job that outlives its ranks.
func (r *Rank) SetClient(c Client) { r.box.Ask(func() { r.client = c }) }

// Healthy reports, for the price of a load, that Err without a context would return nil
// and that no rank has failed. If it reports false, that may still be so.
func (r *Rank) Healthy() bool { return !r.unsure.Load() }

// Err says why a call under ctx, which may be nil, cannot go on, or returns nil. The end
// of the job comes first, as ctx may derive from the job's.
func (r *Rank) Err(ctx context.Context) error {
	var cause error
	if ctx != nil {
		cause = ctx.Err()
	}
	switch {
	case r.ended.Load():
		return ErrEnded
	case r.job.life.aborted.Load() || r.job.life.ctx.Err() != nil:
		return fault.ErrAborted
	}
	return cause
}

// Ended reports whether the rank's body has. While the caller holds the token, that does not change.
// Afterwards its requests must not pass to another rank.
func (r *Rank) Ended() bool { return r.ended.Load() }

// Receive implements actor.Actor.
func (r *Rank) Receive(ctx actor.Context) {
	r.handle(ctx.Message())
	r.wireUp(ctx)
}

// handle takes the messages that are not the wire-up's.
func (r *Rank) handle(message any) {
	switch matcher := &r.box.Matcher; m := message.(type) {
	case withdraw:
		matcher.Learn(m.failures)
		matcher.Withdraw(m.request, m.cause)
	case revokeComm:
		matcher.Revoke(m.id, m.cause)
		r.nodes.failBlocked()
		r.Windows.revoke(m.id, m.cause)
		r.relayRevocation(m.id)
		r.tellWatches(m.id, m.cause)
	case ft.Update:
		r.learn(m)
	case abortRank:
		matcher.Abort()
		r.nodes.failBlocked()
		r.Windows.interrupt(fault.ErrAborted)
	case func():
		m()
	case *actor.Stopped:
		r.box.RegisterHandlers(stopped{r}, nil)
	}
}

// stopped stands in for a stopped actor, which would drop its messages. A
// goroutine that has outlived the job gets an error from it instead of a hang.
type stopped struct{ rank *Rank }

func (s stopped) InvokeUserMessage(message any) {
	s.rank.handle(abortRank{})
	s.rank.handle(message)
}

func (stopped) InvokeSystemMessage(any) {}

func (stopped) EscalateFailure(reason, _ any) { panic(reason) }
