package rdma

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
)

// A Port is what a provider has on one port of a device, for all peers together.
// Unless it says otherwise, a method may be called while any other runs.
type Port interface {
	// String names the port for users.
	fmt.Stringer
	// Open comes first, and alone.
	Open(Setup) (Description, error)
	// Register gives the device access to b, which is pinned and not empty.
	Register(b []byte, use Use) (Region, error)
	// NewLink makes the way to a peer, which awaits Connect. It is called once for each
	// peer, and again only after ENOMEM.
	NewLink(*Peer) (Link, error)
	// Receive posts a buffer for a message from any peer, if the port has a shared queue.
	Receive(id int, into Span) error

	// Poll fills some of batch and says how much. Its calls do not overlap. After an error
	// the port is of no more use.
	Poll(batch []Completion) (int, error)
	// Arm has the next completion, but none that Poll could find already, end an Await.
	Arm() error
	// Await sleeps until the completion that follows an Arm. It may return sooner.
	Await() error
	// Wake is called whenever a rank has taken completions and none sleeps. If an Await
	// would go on and cost the ranks time, Wake must end it. It may also come during or after Close.
	Wake()
	// Interrupt makes the current Await, and all later ones, fail.
	Interrupt()

	// Close comes last and alone, after that of every link and region. It also follows
	// an Open that has failed.
	Close() error
}

// Setup is what a port must be prepared for.
type Setup struct {
	Owner     Owner
	Processes int // of the job
	IDs       int // every request and receive has an ID below this
	// The most sends, writes and reads, and the most receives, whose completions are
	// outstanding at a time. Each link may also have one greeting.
	Requests, Receives int
}

// An Owner is a module as its port sees it. Its methods take a lock that is held during Post
// and Receive, so they must not be called from those, nor with a lock that those need.
type Owner interface {
	// Greeted takes a greeting that has come by another way than a posted receive. It
	// returns the sender, or nil unless the greeting proves the job's secret.
	Greeted(greeting []byte) *Peer
	// Fail gives up every peer.
	Fail(cause error)
}

// A Description is what an open port says of itself.
type Description struct {
	Exclusivity, Latency, Bandwidth int // as in transports.Info

	// Network names what the port is attached to. Only ports that give the same name pair.
	Network string
	// IP is the port's address, if it has one. A peer on another machine that has the same is not reached.
	IP netip.Addr
	// Address is what a peer's NewLink needs.
	Address []byte

	// SharedQueue says that receives are posted to the port, and not to its links.
	SharedQueue bool
	// Receives is as in Setup, or less if the device takes no more.
	Receives int
	// Prefix is how many bytes at the start of each message and greeting are the provider's own.
	// It is at most MaxPrefix.
	Prefix int
	// MaxRDMA is the longest write or read, or 0 if there are none.
	MaxRDMA int
	// Pins says that a registration locks pages, and so takes about as long as their transfer.
	Pins bool
	// BreakRevokes says that a peer whose link is broken can use no key any more.
	BreakRevokes bool
}

// A Peer is the other end of a link.
type Peer struct {
	Address []byte // from its port's Description
	Lower   bool   // its process comes before this one in the job

	endpoint *endpoint
}

// Lose gives the peer up. It may be called where the methods of an Owner may.
func (p *Peer) Lose(cause error) { _ = p.endpoint.fail(cause) }

// A Link is the way to one peer. It delivers messages reliably and in order.
// One goroutine calls Greet, Connect and Break. Calls of Post on a port's links do not overlap.
type Link interface {
	// Details returns what the peer's Connect needs.
	Details() uint64
	// Greet sends a greeting, which may be lost, repeated or overtaken. Unless it returns
	// an error, it has a completion. It is called before Connect as well as after.
	Greet(id int, greeting Span) error
	// Connect makes the link ready to receive from a peer that has proved the secret.
	Connect(details uint64) error
	// Receive posts a buffer for a message from the peer, if the port has no shared queue.
	// It takes MaxLinkReceives.
	Receive(id int, into Span) error
	// Post starts a request, once the peer has connected. That has a completion, unless it
	// fails or is a send that is done, which no longer needs its bytes. A write completes
	// when it has taken effect. At most MaxLinkRequests completions are outstanding.
	Post(*Request) (done bool, err error)
	// Break stops all traffic, and all access to the memory of requests that are under way.
	// Those need never complete.
	Break()
	// Close follows Break, once nobody polls.
	Close() error
}

// ErrBusy is what Greet, Connect and Post return, perhaps wrapped, to be called again later.
var ErrBusy = errors.New("try again")

// An Op is the kind of a request.
type Op uint8

// The kinds.
const (
	Send Op = iota
	Write
	Read
)

// A Request is a work request.
type Request struct {
	Op     Op
	ID     int
	Local  Span
	Remote Remote // of a write or read
}

// A Completion is the outcome of a request, a greeting or a receive. Those of
// one peer's messages come in the order of their sending. Others are in no order.
type Completion struct {
	ID   int
	Size int   // that a receive has filled; undefined after an error
	From *Peer // of a receive from the shared queue; nil if it is from no connected link
	Err  error
}

// A Use is what memory is registered for.
type Use uint8

// The uses. A peer may do no more than the use says.
const (
	Buffers Use = iota // sends, receives, writes and reads, for as long as the port is open
	Source             // one write that this side starts
	Sink               // one read that this side starts
	Offered            // one read by the peer
	Window             // writes and reads by either side
)

// A Region is registered memory.
type Region struct {
	Key    uint64 // for the spans in it
	Remote Remote // of its first byte, if peers may use it
	// Closer ends the access that the registration has given. It is nil if there was none to make.
	Closer io.Closer
}

// A Span is some bytes of a region.
type Span struct {
	Bytes []byte
	Key   uint64
}

// A Remote is a place in a region, as a peer names it.
type Remote struct{ Address, Key uint64 }

func (r Remote) add(n int) Remote { return Remote{r.Address + uint64(n), r.Key} }
