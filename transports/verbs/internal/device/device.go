// Package device is what the transport needs of libibverbs. Package ibv implements it with that
// library, and package fake in memory, for the properties that Soft-RoCE lacks.
//
// Every object has a Close, which must come before that of its device, and must not overlap
// another call on it.
package device

import (
	"io"
	"net/netip"

	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// A Host is where devices are looked for.
type Host interface {
	Devices() ([]string, error)
	// Open opens an InfiniBand or RoCE device, with a protection domain of its own.
	Open(name string) (Device, error)
	// Networks returns the addresses of a network interface, or none if this process cannot see it.
	Networks(netInterface int) []netip.Prefix
}

// A Device is an open device.
type Device interface {
	Query() (Attributes, error)
	// Register makes a region of b, or with OnDemand and a nil b of all the process's memory.
	Register(b []byte, access Access) (rdma.Region, error)
	// CreateQueues is called at most once, before any of the methods that follow.
	CreateQueues(Queues) (datagramQP uint32, err error)

	// NewQP returns a reliable connected queue pair that awaits Connect. It has a receive queue
	// of its own, unless receives is 0.
	NewQP(sends, receives int) (QP, error)
	// NewAddress may wait for the kernel to resolve a neighbour, and fail with ETIMEDOUT.
	NewAddress(Path) (Address, error)
	// ReceiveShared posts a buffer for a message to any queue pair that has no receive queue.
	ReceiveShared(id uint64, into rdma.Span) error
	// ReceiveDatagram posts a buffer for a datagram, which comes after GRHSize bytes.
	ReceiveDatagram(id uint64, into rdma.Span) error

	// Poll fills some of batch, and says how much. Its calls must not overlap.
	Poll(batch []Completion) (int, error)
	// Arm has the next completion, but none that is queued already, end an Await.
	Arm() error
	Await() error
	// AwaitFault waits for the next fault. A port that goes down is none: it may be back before the retries run out.
	AwaitFault() (Fault, error)
	// Interrupt makes the current waits, and all later ones, fail.
	Interrupt()
	io.Closer
}

// GRHSize is the bytes ahead of the payload in the buffer of a received datagram.
const GRHSize = 40

// Attributes describe a device.
type Attributes struct {
	Ports []Port
	// A queue pair may have that many RDMA reads under way, as their initiator and as their target.
	ReadsOut, ReadsIn int
	SharedReceives    int // the depth of a shared receive queue, or 0 if it has none
	Completions       int // the size of a completion queue
	Paging            Paging
}

// Paging is how far a device's reliable connections can use memory that is not locked.
type Paging uint8

// The degrees.
const (
	NoPaging       Paging = iota
	ExplicitPaging        // of regions
	ImplicitPaging        // also of one region for all memory
)

// A Port describes a port of a device.
type Port struct {
	Number       uint8
	Active       bool
	State        string
	Ethernet     bool // RoCE, and not InfiniBand
	NeedsGRH     bool // every packet must have a global route header
	LID          uint16
	MTU          uint16 // in bytes
	MaxMessage   uint32
	Width, Speed uint8    // as the InfiniBand specification encodes them
	GIDs         []GID    // the valid entries of its table
	PKeys        []uint16 // its table of partition keys, if it is an active InfiniBand port
}

// FullMember is the bit of a partition key that lets its port reach members that lack it.
const FullMember = 0x8000

// A GID is an entry of a port's table of addresses.
type GID struct {
	Index     int
	Address   [16]byte
	RoCEv2    bool
	Interface int // the index of its network interface, or 0
}

// Access is what may be done to a region, beyond being sent and written from.
type Access uint8

// A peer may do only what both the region and the queue pair allow.
const (
	LocalWrite  Access = 1 << iota // by receives, and by reads that this side starts
	RemoteRead                     //
	RemoteWrite                    // needs LocalWrite too
	OnDemand                       // its pages are not locked
	Relaxed                        // the device's writes may pass each other; one that cannot do that ignores it
)

// Queues are those that all of a device's queue pairs share.
type Queues struct {
	Port           uint8
	PKeyIndex      uint16
	Completions    int // one more would break the queue
	SharedReceives int // 0 for no shared receive queue

	DatagramSends, DatagramReceives int
}

// A Path leads from the local port to a remote one.
type Path struct {
	LID          uint16
	ServiceLevel uint8
	// Global adds a global route header, from the local GID of that index to GID.
	Global       bool
	GIDIndex     uint8
	GID          [16]byte
	TrafficClass uint8
}

// An Address is a path made ready for datagrams. It must outlive their completions.
type Address interface {
	// Send posts a datagram to a queue pair there. It is signalled.
	Send(id uint64, from rdma.Span, qp uint32) error
	io.Closer
}

// A QP is a reliable connected queue pair, which lets its peer read and write the regions that allow it.
type QP interface {
	Number() uint32
	// Inline is the longest send or write whose bytes can be copied into its work request.
	Inline() int
	// Connect makes it ready to receive and to send. If the kernel takes too long to
	// resolve a neighbour, it fails with ETIMEDOUT and changes nothing.
	Connect(Connection) error
	Receive(id uint64, into rdma.Span) error
	// Post uses id in place of the request's.
	Post(id uint64, r *rdma.Request, flags Flags) error
	// Break stops all traffic. What is under way completes with an error, signalled or not.
	Break() error
	io.Closer
}

// Flags are those of a work request.
type Flags uint8

// A request that is not signalled has no completion unless it fails, and keeps its place in the
// queue until a later one is polled.
const (
	Signalled Flags = 1 << iota
	Inline
)

// A Connection is what joins a queue pair to its peer.
type Connection struct {
	Path              Path
	MTU               uint16 // in bytes; the same at both ends
	PeerQP            uint32
	PSN, PeerPSN      uint32 // the first packet sequence numbers, of 24 bits
	ReadsOut, ReadsIn uint8  // ReadsOut is at most the peer's ReadsIn
	AckTimeout        uint8  // a packet is sent again after 4.096 µs << AckTimeout
}

// Retries is how often a packet is sent again before its request fails. The
// field takes 7, but Soft-RoCE reads that as no limit.
const Retries = 6

// A Completion is the outcome of a work request.
type Completion struct {
	ID   uint64
	QP   uint32 // the local one
	Size int    // that a successful receive has filled
	Err  error
}

// A Fault is an asynchronous event that has broken something.
type Fault struct {
	QP  uint32 // the queue pair, or 0 if it concerns them all
	Err error
}
