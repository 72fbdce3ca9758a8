package extension

import "github.com/mpigo/mpigo/transports"

// A Receiver is a rank that polls, and takes its own messages from where they lie.
type Receiver interface {
	// Take is called in place of the Send of a process's Inbox, on the same terms.
	// The header may be in memory that the peer can write.
	Take(process int, h *transports.Header, payload []byte) error
}

// A DirectPoller is a Poller whose poll makes no system call while nothing arrives.
type DirectPoller interface {
	// PollFor is Poll, but gives the frames that the peers have passed to Send to r.
	PollFor(r Receiver) bool
}
