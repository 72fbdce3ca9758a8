package transports

import (
	"context"
	"log/slog"
	"time"

	"github.com/bits-and-blooms/bitset"
)

// A Header is the runtime's part of a frame. A transport delivers it unchanged.
type Header [4]uint64

// A Transport is one way to move bytes, such as shared memory or TCP.
type Transport interface {
	// Name is the word that selects the transport in the parameter "transports".
	Name() string
	// Open returns one module for each interface or port that this process can
	// use, or the reason why it can use none.
	Open(Config) ([]Module, error)
}

// Config tells a transport about the process that opens it.
type Config struct {
	Process   int    // this process's index in the job
	Processes int    // how many the job has
	Host      string // equal for the processes of one host, which may be a virtual one
	// OneMachine says that the whole job is on this machine, so nothing may
	// listen beyond it.
	OneMachine bool
	// Secret is known to the job's processes alone. A peer must prove that it
	// knows it before any of its bytes are trusted, and it must never be sent.
	Secret []byte
	// Encryption says which connections the user wants to be private.
	Encryption Encryption
	// Timeout is how long a peer's process may be silent, or a handshake take,
	// before the peer is lost. A peer whose ranks only compute is not silent,
	// and one with which nothing has been exchanged need not be watched. Time
	// for which this process was stopped itself should not count.
	Timeout time.Duration
	Sink    Sink // takes what arrives
	// Logger, unless nil, takes warnings for the user.
	Logger *slog.Logger
}

// A Module is a transport on one interface or port.
type Module interface {
	// Info describes the module. The answer never changes.
	Info() Info
	// Card returns what a peer needs to reach the module.
	Card() []byte
	// AddProcs says which of peers the module reaches. An error declines them
	// all. Peers include this process, and all processes call it at about the
	// same time. If a module reaches a peer, one of the peer's must reach it.
	AddProcs(ctx context.Context, peers []Proc) (Reach, error)
	// DelProcs releases endpoints that AddProcs returned, each exactly once. Where
	// a more exclusive module wins, both sides release theirs, and the slower must
	// not take that for a lost peer. Neither DelProcs nor Close is called from
	// within a call to an Inbox or a done function.
	DelProcs(endpoints []Endpoint)
	// Close releases everything else, and need not deliver what is still queued.
	// Before it returns, every Stream is done and every Place is Placed; after
	// it, the Sink is not called and no goroutine is left.
	Close() error
}

// Info is what add_procs knows of a module.
type Info struct {
	Device      string // the interface or port, if the transport has several
	Exclusivity int    // for each peer, only the highest that reaches it is kept
	Latency     int    // in microseconds; the lowest carries envelopes and small messages
	Bandwidth   int    // in Mbit/s, or 0 if unknown; weights the stripes of large messages
	EagerLimit  int    // the largest payload that Send takes, at least MinEagerLimit
}

// The exclusivities of the built-in transports.
const (
	ExclusivitySelf  = 1 << 16
	ExclusivityShm   = ExclusivitySelf - 1
	ExclusivityVerbs = 1024
	ExclusivityOFI   = 512
	ExclusivityUDAPL = 256
	ExclusivityTCP   = 100
)

// Limits on payloads, in bytes.
const (
	MinEagerLimit = 4 << 10 // what every Send must take
	MaxStream     = 4 << 20 // the most that Stream is given; the runtime cuts longer messages
)

// A Proc is a process of the job, as offered to a module.
type Proc struct {
	Index int      // its index in the job
	Host  string   // equal for the processes of one host
	Cards [][]byte // of its modules of the same transport; empty if it has none
}

// Reach is a module's answer to AddProcs. All three are indexed by position in
// the list of peers.
type Reach struct {
	Reached   *bitset.BitSet
	Endpoints []Endpoint // set where Reached is
	Declined  []error    // the reason, where it is not
}

// NewReach returns an answer for n peers, to be filled in by Accept and Decline.
func NewReach(n int) Reach {
	return Reach{Reached: new(bitset.BitSet), Endpoints: make([]Endpoint, n), Declined: make([]error, n)}
}

// Accept records that the i'th peer is reached through e.
func (r Reach) Accept(i int, e Endpoint) {
	r.Reached.Set(uint(i))
	r.Endpoints[i] = e
}

// Decline records why the i'th peer is not reached.
func (r Reach) Decline(i int, reason error) { r.Declined[i] = reason }
