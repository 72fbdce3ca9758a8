package collectives

import "github.com/mpigo/mpigo/internal/typemap"

// A Messenger carries the messages of one rank in one collective. Ranks are those
// of the communicator. Messages from one rank to another match that rank's
// receives in order. An operation is pending from its start to the next Wait, and
// until then its buffer belongs to the Messenger. A send need not complete before
// its receive has started.
//
// A method that returns an error has first ended every pending operation,
// returned what it borrowed and dismissed the contributions that it held with an
// error. It must also see to it that no other rank waits for this one for ever.
// The [Call] then makes no further use of the Messenger.
//
// The methods are called by one goroutine at a time, not always the same one.
type Messenger interface {
	// Send starts a send. Duplex is a hint that the rank is about to receive as much.
	Send(to int, buf typemap.Buffer, duplex bool) error
	// Recv starts a receive, and in mode CopyAndWait goes on to Wait.
	Recv(from int, buf typemap.Buffer, mode Mode) error
	// SendRecv is a duplex Send, and then Recv in mode CopyAndWait.
	SendRecv(to int, out []byte, from int, in []byte) error
	// RecvAny receives count messages from whichever ranks send them, each into new memory,
	// and appends them to parts. It must not wait for a send. Like any receives, these
	// match after those that are pending.
	RecvAny(count int, parts []Part) ([]Part, error)
	// Payloads waits for the pending Borrow and Allocate receives, and stores their
	// messages in payloads, which has an element for each, in the order of their
	// starts. It must not wait for a send, whose buffer the peer may have borrowed.
	Payloads(payloads [][]byte) error
	// Wait returns what has been borrowed, and then waits for all pending operations.
	Wait() error
	// Test reports whether Wait would return at once, with or without an error. It
	// may make progress, but never blocks.
	Test() bool

	// Contribute adds own to its combining node and waits. The rank that completes
	// the node is its combiner: it gets held with the node's contributions appended
	// in the order of their Index, and holds them until Dismiss. Any other rank gets
	// held unchanged, once the combiner has dismissed it. Own may refer to the
	// buffers of contributions in held, so not even an error dismisses those while
	// own is in a node.
	Contribute(own *Contribution, held []*Contribution) ([]*Contribution, error)
	// Synchronizes reports whether Enter is to hold its barrier, under Settings.Check. All ranks get the same answer.
	Synchronizes() bool

	// Dismiss lets the ranks go whose contributions this one holds, those of the
	// highest level first.
	Dismiss()
	// CountCopy enters in the statistics data that reaches a rank without a message.
	CountCopy(to int, data []byte)
}

// A Mode says where a receive puts its message. A non-blocking call uses only Copy.
type Mode uint8

// The modes of a receive.
const (
	// Copy fills the buffer.
	Copy Mode = iota
	// CopyAndWait is Copy and then Wait in one call, so that a Messenger need lock only once.
	CopyAndWait
	// Borrow either fills the buffer or lends the sender's, read-only, until Wait.
	Borrow
	// Allocate takes no buffer, and puts a message of any length in new memory.
	Allocate
)

// A Contribution lends a rank's buffers to a combining node: a set of ranks of one
// process, the last of which to arrive does the work for all. Only blocking calls
// on local communicators contribute, and with no operation pending.
type Contribution struct {
	// Home and Level identify the node within the collective. Home is the lowest of the
	// ranks below the node, at which a Messenger may count the arrivals.
	Home, Level int
	Count       int // of contributions that complete the node
	Index       int // of this one, from 0 to Count-1
	Policy      SpinPolicy

	in, out []byte
}

// A SpinPolicy says what a rank does before it parks to wait for its combiner.
type SpinPolicy uint8

// The spin policies.
const (
	Park  SpinPolicy = iota // nothing
	Yield                   // yield the processor a few times
	Spin                    // poll, as the rank has a core to itself
)
