package actors

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Rank is one rank's actor. Any goroutine may call its exported methods.
type Rank struct {
	box      mailbox
	matcher  pml.Matcher // the token holder's
	meetings meetings    // Receive's
	cards    *gathering  // Receive's, in the leader only

	job    *Job
	ctx    context.Context // the job's, with the labels of the rank's goroutines
	pid    *actor.PID
	ended  atomic.Bool
	offers offers
	berths berths
	comms  comms
	tasks  tasks
	ids    pml.IDs
	lease  lease
}

// Besides receives, arrivals, visits and the wire-up, a rank's actor takes these
// messages.
type (
	withdraw struct {
		request *pml.Request
		cause   error
	}
	expectComm struct{}
	openComm   struct{ group *Group } // nil if the rank has got none
	freeComm   struct{ id pml.Context }
	revokeComm struct {
		id    pml.Context
		cause error
	}
	closeRank struct{}
	abortRank struct{}
	inspect   func() // to run on the actor's state
)

var errEnded = fmt.Errorf("%w: the rank's body has returned", fault.ErrComm)

// World returns the rank's number in the job.
func (r *Rank) World() int { return r.box.rank }

// Context returns one that ends with the job. The rank's body must have started.
func (r *Rank) Context() context.Context { return r.ctx }

// Err says why the rank can start nothing more, or returns nil.
func (r *Rank) Err() error {
	switch {
	case r.ended.Load():
		return errEnded
	case r.job.aborted.Load() || r.job.ctx.Err() != nil:
		return fault.ErrAborted
	}
	return nil
}

// Receive implements actor.Actor.
func (r *Rank) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *taker:
		r.take(m)
	case *ring:
		m.feed(&r.matcher, &r.box.arrival)
	case *pml.Message:
		r.matcher.Arrive(m)
	case *pml.Request:
		r.matcher.Post(m)
	case *Visit:
		r.host(m)
	case *actor.Stopped:
		r.box.invoker = stopped{r}
	default:
		if !r.control(m) {
			r.wireUp(ctx, m)
		}
	}
}

func (r *Rank) control(message any) bool {
	switch m := message.(type) {
	case withdraw:
		r.matcher.Withdraw(m.request, m.cause)
	case expectComm:
		r.matcher.Expect()
	case openComm:
		if m.group == nil {
			r.matcher.Open(pml.World)
			break
		}
		r.matcher.Open(m.group.ID)
		r.matcher.Attach(m.group.ID, m.group.Members, &m.group.revoked)
		r.disband() // guests may have come since a revocation that only now shows
	case freeComm:
		r.matcher.Free(m.id)
	case revokeComm:
		r.matcher.Revoke(m.id, m.cause)
		r.disband()
		r.relayRevocations()
	case inspect:
		m()
	case bereavement:
		r.mourn(m)
	case closeRank:
		r.matcher.Close(context.Canceled, errEnded)
	case abortRank:
		r.matcher.Abort()
		r.disband()
	default:
		return false
	}
	return true
}

// stopped stands in for a stopped actor, which would drop its messages. A
// goroutine that has outlived the job gets an error from it instead of a hang.
type stopped struct{ rank *Rank }

func (s stopped) InvokeUserMessage(message any) {
	s.rank.control(abortRank{})
	switch m := message.(type) {
	case *Visit:
		m.Complete(fault.ErrAborted)
	case inspect:
		m()
	case *ring:
		m.feed(&s.rank.matcher, &s.rank.box.arrival)
	case *pml.Message:
		s.rank.matcher.Arrive(m)
	case *pml.Request:
		s.rank.matcher.Post(m)
	}
}

func (stopped) InvokeSystemMessage(any) {}

func (stopped) EscalateFailure(reason, _ any) { panic(reason) }
