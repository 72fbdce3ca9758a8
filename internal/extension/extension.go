// Package extension holds what built-in transports offer the engine beyond the
// public contract, and may therefore change.
package extension

import "github.com/mpigo/mpigo/transports"

// A CoalescingEndpoint can send several frames for the price of one.
type CoalescingEndpoint interface {
	// SendCoalesced is Send, but the frame may stay until the endpoint's next Send, until its
	// module is flushed, or until a short timer gets a thread.
	SendCoalesced(h transports.Header, payload []byte) error
}

// A CoalescingModule is the module of such endpoints.
type CoalescingModule interface {
	// Flush sends all that they hold. It costs one load if that is nothing.
	Flush()
}

// An AssistedPoller is a Poller that takes a Poll as a sign of more to come, and so rests for a while.
type AssistedPoller interface {
	// Assist is Poll without that effect.
	Assist()
}

// An AbandoningEndpoint would take seconds to find out by itself that its peer has died.
type AbandoningEndpoint interface {
	// Abandon loses the peer now, without waiting.
	Abandon(cause error)
}

// A HurriedModule would take the whole timeout to find out that a peer has closed before their first contact.
type HurriedModule interface {
	// Hurry says that the job has ended, so a peer that does not answer soon has probably closed. It is called once.
	Hurry()
}
