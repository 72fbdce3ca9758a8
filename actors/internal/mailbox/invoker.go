package mailbox

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
)

// An invoker is the way to an actor's Receive, which a supervisor can suspend.
type invoker struct {
	actor.MessageInvoker
	suspended bool
	deferred  []any // user messages that came while suspended
}

// invoke hands one message to protoactor, or one of MPI's to the matcher. The caller holds the token.
func (m *Mailbox) invoke(message any, system bool) {
	returned := false
	defer func() {
		if !returned {
			m.actor.EscalateFailure(recover(), message)
		}
	}()
	switch arrival, isArrival := message.(*pml.Message); {
	case system:
		m.invokeSystem(message)
	case m.actor.suspended:
		m.postpone(message)
	case isArrival:
		m.arrivals.Arrive(arrival)
	default:
		m.actor.InvokeUserMessage(message)
	}
	returned = true
}

func (m *Mailbox) postpone(message any) {
	if transient, ok := message.(*pml.Message); ok {
		message = m.shared.Pool.Keep(transient)
	}
	m.actor.deferred = append(m.actor.deferred, message)
}

func (m *Mailbox) invokeSystem(message any) {
	switch message.(type) {
	case *actor.SuspendMailbox:
		m.actor.suspended = true
	case *actor.ResumeMailbox:
		deferred := m.actor.deferred
		m.actor.suspended, m.actor.deferred = false, nil
		for _, message := range deferred {
			m.invoke(message, false)
		}
	default:
		m.actor.InvokeSystemMessage(message)
	}
}
