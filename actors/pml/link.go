package pml

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// A Host is the process at this end of a link. None of its methods blocks.
type Host interface {
	// Runs reports whether a rank of the world is in this process.
	Runs(rank int) bool
	// FirstRank returns the least of those.
	FirstRank() int
	// RTS, Withdraw and Revoke pass on what the Matcher of such a rank must do.
	RTS(rank int, send *Request)
	Withdraw(rank int, send *Request)
	Revoke(rank int, id Context, cause error)
	// Control passes on what the peer has given to SendControl.
	Control(process int, channel uint8, body []byte)
	// Lose says that the peer is gone, perhaps again. It returns the error for
	// whatever depends on the peer.
	Lose(loss *fault.Lost) error
	// AfterFailure calls then once this process knows that a rank has failed, or its job has.
	AfterFailure(rank int, then func())
}

// A Link is the protocol between this process and one other.
//
//	sender                       receiver
//	Eager                   ->
//	                        <-   credit                  as eager messages are received
//
//	RTS serial size address ->
//	withdrawal serial       ->                           if the send is cancelled
//	                        <-   FIN serial error        read from address, or refused
//	                        <-   CTS serial handle size  or else this, and then
//	data handle offset ...  ->
//
//	revoke context cause    ->                           for one rank
//	control channel ...     ->                           for the job actor, in parts
//
// An RTS for data that is not contiguous has no address, and a CTS for such data also has its grain.
// A FIN or a withdrawal that is due to the failure of a rank also names that rank.
// Every RTS gets exactly one answer, or the link is lost, and only then is its
// buffer released. Frames about one rank all take the same first rail, which
// keeps them in order; data takes any rail and says where it belongs.
type Link struct {
	// These are set by Connect, before any rank runs.
	Route      Route
	eagerLimit int
	coalesces  bool // its first rails can send several frames for the price of one

	process int
	host    Host
	credits credits
	// These count all that is under way but eager messages, credits and control messages.
	begun, ended atomic.Int64
	sending      atomic.Int32 // rendezvous sends that have not completed
	control      assembly
	arrival      Arrival // belongs to the transport that has begun it

	connected  atomic.Bool
	mu         sync.Mutex
	name       string
	backlog    []func()             // transmits the answers from before Connect
	lost       error                // from Host.Lose
	serial     uint64               // the last that was given to an RTS or a CTS
	unanswered map[uint64]*outgoing // ours, without an answer
	unawaited  int                  // how many of those are not Awaited
	unmatched  map[uint64]*incoming // the peer's, unmatched
	cleared    map[uint64]*incoming // those that have been sent a CTS, by handle
	choosers   *methodChoosers      // nil until a message has needed one
}

// These serve all links. Go keeps a pool, and the object that it is a field of, for two
// collections after its last use, and a link would keep its whole job.
var outgoings, incomings sync.Pool

// NewLink returns the link to a process, which may have window bytes of eager
// messages waiting here, as this one may there.
func NewLink(process int, host Host, window int64) *Link {
	l := new(Link)
	l.Init(process, host, window)
	l.name = fmt.Sprint("process ", process)
	return l
}

// Init is NewLink for one that has no name until Connect.
func (l *Link) Init(process int, host Host, window int64) {
	l.process, l.host, l.credits.window = process, host, window
}

// Connect gives the link its route. A peer that finishes its wire-up first may
// have sent frames already. The name says who the peer is, in errors.
func (l *Link) Connect(route Route, eagerLimit int, name string) {
	l.mu.Lock()
	l.Route, l.eagerLimit, l.name = route, min(eagerLimit, route.EagerLimit), name
	l.coalesces = !slices.ContainsFunc(route.First, func(r Rail) bool {
		_, can := r.Endpoint.(extension.CoalescingEndpoint)
		return !can
	})
	l.connected.Store(true)
	backlog := l.backlog
	l.backlog = nil
	l.mu.Unlock()
	for _, transmit := range backlog {
		transmit()
	}
}

// send sends a frame about a rank of either process. If it fails, the link is
// lost, which settles whatever depended on the frame.
func (l *Link) send(rank int, h transports.Header, payload []byte) {
	if Kind(h[3]).isCounted() {
		l.begun.Add(1)
	}
	if l.connected.Load() || !l.postpone(rank, h, payload) {
		l.transmit(rank, h, payload)
	}
}

// postpone leaves a frame for Connect, and reports false if it is too late for that.
func (l *Link) postpone(rank int, h transports.Header, payload []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.connected.Load() {
		return false
	}
	kept := slices.Clone(payload)
	l.backlog = append(l.backlog, func() { l.transmit(rank, h, kept) })
	return true
}

func (l *Link) transmit(rank int, h transports.Header, payload []byte) {
	race.Release()
	if err := l.Route.Endpoint(rank).Send(h, payload); err != nil {
		l.Lost(err)
	}
}

// SendEager sends an addressed eager message if it is short enough and there is the credit for
// it, and reports whether it has. If more may follow at once, it may be held for coalescing.
func (l *Link) SendEager(e *Envelope, payload typemap.Buffer, more bool) (sent bool, err error) {
	if payload.Map != nil {
		return l.sendEagerPacked(e, payload, more)
	}
	if size := len(payload.Bytes); size > l.eagerLimit || !l.credits.spend(cost(capacity(size))) {
		return false, nil
	}
	race.Release()
	if endpoint := l.Route.Endpoint(e.Dest()); more && l.coalesces {
		err = endpoint.(extension.CoalescingEndpoint).SendCoalesced(transports.Header{e[0], e[1], e[2], e[3]}, payload.Bytes)
	} else {
		err = endpoint.Send(transports.Header{e[0], e[1], e[2], e[3]}, payload.Bytes)
	}
	if err != nil {
		return true, l.lose(err)
	}
	return true, nil
}

// SendRevoke has a rank of the peer revoke a communicator.
func (l *Link) SendRevoke(rank int, id Context, cause error) {
	e := Envelope{uint64(id)}
	e.Address(revoke, rank, 0)
	l.send(rank, transports.Header(e), appendError(nil, cause))
}

// Receive takes any frame from the peer but an eager message.
func (l *Link) Receive(h transports.Header, payload []byte) error {
	race.Acquire()
	e := (*Envelope)(&h)
	if e.Kind().isCounted() {
		defer l.ended.Add(1)
	}
	switch e.Kind() {
	case control:
		return l.receiveControl(h, payload)
	case RTS:
		return l.receiveRTS(e, payload)
	case withdrawal:
		l.receiveWithdrawal(h[0], h[1])
	case cts:
		return l.receiveCTS(h[0], h[1], h[2], int(h[3]>>32))
	case fin:
		if h[1] != 0 {
			return l.receiveRejection(h[0], int(h[1]-1), readError(payload))
		}
		return l.receiveFIN(h[0], readError(payload))
	case credit:
		l.credits.refund(int64(h[0]))
	case revoke:
		cause := readError(payload)
		if cause == nil || !l.host.Runs(e.Dest()) {
			return ErrFrame
		}
		l.host.Revoke(e.Dest(), e.Context(), cause)
	default:
		return ErrFrame
	}
	return nil
}

// ErrFrame says that a peer has broken the protocol.
var ErrFrame = errors.New("a frame makes no sense")

// Lost tells the host, and fails what waits for the peer.
func (l *Link) Lost(reason error) { _ = l.lose(reason) }

// Abandon is Lost for a peer that is known to be dead, and also tells the transports.
func (l *Link) Abandon(reason error) {
	l.Lost(reason)
	if !l.connected.Load() {
		return
	}
	for _, rail := range l.Route.All {
		if endpoint, can := rail.Endpoint.(extension.AbandoningEndpoint); can {
			endpoint.Abandon(reason)
		}
	}
}

func (l *Link) lose(reason error) error {
	l.mu.Lock()
	name := l.name
	l.mu.Unlock()
	// The job's cause goes first, ahead of the errors that follow from it.
	loss := l.host.Lose(&fault.Lost{Process: l.process, Err: fmt.Errorf("lost %s: %w", name, reason)})

	var receives []*incoming
	l.mu.Lock()
	l.lost = loss
	sends := slices.Collect(maps.Values(l.unanswered))
	clear(l.unanswered)
	for handle, in := range l.cleared {
		in.failed = loss
		if in.placed == 0 {
			receives = append(receives, in)
			delete(l.cleared, handle)
		}
	}
	l.mu.Unlock()
	for _, out := range sends {
		out.complete(loss)
	}
	for _, in := range receives {
		in.complete()
	}
	return loss
}

// IsIdle reports whether nothing is under way between the two ends of a link in one process, but for
// credits, and neither keeps an eager message.
func IsIdle(a, b *Link) bool {
	aBegun, aEnded := a.Balance()
	bBegun, bEnded := b.Balance()
	return aBegun+bBegun == aEnded+bEnded && a.sending.Load()+b.sending.Load() == 0 && a.credits.held.Load()+b.credits.held.Load() == 0
}

func (k Kind) isCounted() bool { return k != credit && k != control }

// Balance returns two sums that grow, apart from a refused send, which is taken back
// at once. Added up over both ends of the link, they are
// equal just when nothing is on its way that could complete a request.
func (l *Link) Balance() (begun, ended int64) {
	return l.credits.spent.Load() + l.begun.Load(), l.credits.arrived() + l.ended.Load()
}

// failureWord returns one more than the failed rank that err names, or else 0.
func failureWord(err error) uint64 {
	if rank, failed := err.(needed); failed { //nolint:errorlint // as Failure.Err gives it
		return uint64(rank) + 1
	}
	return 0
}

// An error travels as its classes, in 32 bits, and then its text. nil is empty.

func appendError(payload []byte, err error) []byte {
	if err == nil {
		return payload
	}
	p := fault.Port(err)
	payload = binary.LittleEndian.AppendUint32(payload, p.Classes)
	return append(payload, p.Text[:min(len(p.Text), transports.MinEagerLimit-4)]...)
}

func readError(payload []byte) error {
	if len(payload) < 4 {
		return nil
	}
	p := &fault.Portable{Classes: binary.LittleEndian.Uint32(payload), Text: string(payload[4:])}
	if p.Is(fault.ErrAborted) {
		return fault.ErrAborted
	}
	return p
}
