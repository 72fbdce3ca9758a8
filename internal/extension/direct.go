package extension

import (
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// A Receiver is a rank that polls, and takes its own messages from where they lie.
type Receiver interface {
	// Take is called in place of the Send of a process's Inbox, on the same terms, and for one frame of a process at a time.
	// The header may be in memory that the peer can write. If more is false, the frames that
	// follow had better wait for the next poll, by which their receives may be posted.
	Take(process int, h *transports.Header, payload []byte) (more bool, err error)
	// Begin offers a frame whose payload of size bytes is still being written. If it returns nil, the
	// frame may be offered again, and goes to Take in the end. A process has one arrival at a time.
	Begin(process int, h *transports.Header, size int) Arrival
}

// An Arrival takes the payload of a frame while that is being written.
type Arrival interface {
	// Buffer returns where it goes.
	Buffer() typemap.Buffer
	// End must be called once, by any goroutine. The payload is all there, or else err says why it never will be.
	End(err error)
}

// A DirectPoller is a Poller whose poll makes no system call while nothing arrives.
type DirectPoller interface {
	// PollFor is Poll, but gives the frames that the peers have passed to Send to r.
	PollFor(r Receiver) bool
}

// An AsyncReader is a MemoryReader whose ReadMemory may have to wait for the peer.
type AsyncReader interface {
	// StartRead is ReadMemory, but never waits for long. It gives the result to done, normally
	// before it returns.
	StartRead(dst []byte, address uint64, done func(error))
	// SetAwaited gives the peer a number, which its Awaited returns from then on, ahead of any frames that it has yet
	// to receive. Package pml says by it up to which message the senders wait, and so could stream their data.
	SetAwaited(serial uint64)
	Awaited() uint64
}
