package fake

import (
	"errors"
	"slices"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// maxInline is that of Intel's irdma.
const maxInline = 101

var (
	errFlushed = errors.New(`a work request completed with status 5, "Work Request Flushed Error"`)
	errAccess  = errors.New(`a work request completed with status 10, "remote access error"`)
	errRetries = errors.New(`a work request completed with status 12, "transport retry counter exceeded"`)
)

type receive struct {
	id uint64
	rdma.Span
}

type receiveQueue struct {
	depth   int
	posted  []receive
	waiting []*queuePair // senders that have found none
}

func (q *receiveQueue) post(a *adapter, id uint64, into rdma.Span) error {
	if len(q.posted) == q.depth || !a.allows(into, device.LocalWrite) {
		return a.violate("a receive is posted to a full queue, or has a bad key")
	}
	q.posted = append(q.posted, receive{id, into})
	q.wake()
	return nil
}

func (q *receiveQueue) wake() {
	waiting := q.waiting
	q.waiting = nil
	for _, sender := range waiting {
		sender.transmit()
	}
}

type request struct {
	rdma.Request
	id    uint64
	flags device.Flags
}

// A queuePair implements device.QP, and is also that for datagrams.
type queuePair struct {
	*adapter
	number     uint32
	connection *device.Connection
	broken     bool
	receives   *receiveQueue

	depth, queued int       // of its send queue
	pending       []request // that have not taken effect
	run           int       // unsignalled requests that have, since the last completion
}

func (a *adapter) newPair(sends, receives int) *queuePair {
	q := &queuePair{adapter: a, number: a.number(), depth: sends, receives: &a.shared}
	if receives > 0 {
		q.receives = &receiveQueue{depth: receives}
	}
	if a.pairs == nil {
		a.pairs = make(map[uint32]*queuePair)
	}
	a.pairs[q.number] = q
	return q
}

func (a *adapter) NewQP(sends, receives int) (device.QP, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if (receives == 0) != (a.shared.depth > 0) {
		return nil, a.violate("a queue pair needs exactly one receive queue")
	}
	a.objects++
	return a.newPair(sends, receives), nil
}

func (q *queuePair) Number() uint32 { return q.number }
func (q *queuePair) Inline() int    { return maxInline }

func (q *queuePair) Connect(c device.Connection) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.connection != nil || c.MTU > q.port().MTU || int(c.ReadsOut) > q.attributes.ReadsOut || int(c.ReadsIn) > q.attributes.ReadsIn {
		return q.violate("a queue pair is connected twice, or beyond its device: %+v", c)
	}
	q.connection = &c
	return nil
}

func (q *queuePair) Receive(id uint64, into rdma.Span) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.broken {
		q.complete(completion{Completion: device.Completion{ID: id, Err: errFlushed}, of: q})
		return nil
	}
	return q.receives.post(q.adapter, id, into)
}

func (q *queuePair) Post(id uint64, r *rdma.Request, flags device.Flags) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	own, size := request{*r, id, flags}, len(r.Local.Bytes)
	switch {
	case q.connection == nil || q.queued == q.depth:
		return q.violate("a request is posted to a queue that is not ready, or full")
	case size > int(q.port().MaxMessage) || flags&device.Inline != 0 && (size > maxInline || r.Op == rdma.Read):
		return q.violate("a request of %d bytes is too long", size)
	case flags&device.Inline != 0:
		own.Local.Bytes = slices.Clone(r.Local.Bytes)
	}
	q.queued++
	q.pending = append(q.pending, own)
	if len(q.pending) == 1 {
		q.transmit()
	}
	return nil
}

// transmit carries out the pending requests, until one has to wait for a receive.
func (q *queuePair) transmit() {
	for len(q.pending) > 0 {
		r := &q.pending[0]
		waits, err := q.carryOut(r)
		if waits {
			return
		}
		q.run++
		if err != nil || r.flags&device.Signalled != 0 {
			q.complete(completion{Completion: device.Completion{ID: r.id, Err: err}, of: q, places: q.run})
			q.run = 0
		}
		q.pending = q.pending[:copy(q.pending, q.pending[1:])]
		if err != nil {
			q.fail()
		}
	}
}

func (q *queuePair) carryOut(r *request) (waits bool, err error) {
	c, local := q.connection, r.Local.Bytes
	peer := q.reach(c.Path, c.PeerQP, min(len(local), int(c.MTU)))
	needed := device.Access(0)
	if r.Op == rdma.Read {
		needed = device.LocalWrite
	}
	switch {
	case q.broken:
		return false, errFlushed
	case r.flags&device.Inline == 0 && !q.allows(r.Local, needed):
		return false, q.violate("a request has a bad local key")
	case peer == nil || peer.broken:
		return false, errRetries
	case peer.connection == nil || peer.connection.PeerQP != q.number || peer.connection.PeerPSN != c.PSN ||
		peer.connection.MTU != c.MTU || peer.connection.ReadsIn < c.ReadsOut:
		return false, q.violate("%+v does not suit the peer's %+v", c, peer.connection)
	case r.Op != rdma.Send:
		return false, peer.access(r)
	case len(peer.receives.posted) == 0:
		peer.notReadies++
		peer.receives.waiting = append(peer.receives.waiting, q)
		return true, nil
	}
	return false, peer.deliver(local, 0)
}

// reach returns the queue pair that a packet gets to, or nil.
func (a *adapter) reach(path device.Path, number uint32, size int) *queuePair {
	peer := a.pairs[number]
	if peer == nil {
		return nil
	}
	from, to := a.port(), peer.port()
	addressed := to.LID == path.LID && (path.Global || !to.Ethernet && !to.NeedsGRH && !from.NeedsGRH) &&
		slices.ContainsFunc(to.GIDs, func(g device.GID) bool { return g.Address == path.GID })
	if !from.Ethernet {
		ours, theirs := from.PKeys[a.queues.PKeyIndex], to.PKeys[peer.queues.PKeyIndex]
		addressed = addressed && (ours^theirs)&^device.FullMember == 0 && (ours|theirs)&device.FullMember != 0
	}
	if !addressed || a.Drops != nil && a.Drops(from.GIDs[path.GIDIndex].Address, path.GID, size) {
		return nil
	}
	return peer
}

// deliver fills the first receive, after skip bytes.
func (q *queuePair) deliver(data []byte, skip int) error {
	into := q.receives.posted[0]
	q.receives.posted = q.receives.posted[:copy(q.receives.posted, q.receives.posted[1:])]
	if skip+len(data) > len(into.Bytes) {
		return q.violate("a message of %d bytes overflows its receive", len(data))
	}
	q.complete(completion{Completion: device.Completion{ID: into.id, Size: skip + copy(into.Bytes[skip:], data)}, of: q})
	return nil
}

// access serves a write or read of the peer.
func (q *queuePair) access(r *request) error {
	needed := map[rdma.Op]device.Access{rdma.Write: device.RemoteWrite, rdma.Read: device.RemoteRead}[r.Op]
	own, ok := q.find(r.Remote, len(r.Local.Bytes), needed)
	switch {
	case !ok:
		return errAccess
	case r.Op == rdma.Write:
		copy(own, r.Local.Bytes)
	default:
		copy(r.Local.Bytes, own)
	}
	return nil
}

// fail puts the queue pair in the error state.
func (q *queuePair) fail() {
	if q.broken {
		return
	}
	q.broken = true
	for ; q.receives != &q.shared && len(q.receives.posted) > 0; q.receives.posted = q.receives.posted[1:] {
		q.complete(completion{Completion: device.Completion{ID: q.receives.posted[0].id, Err: errFlushed}, of: q})
	}
	q.transmit()
	q.receives.wake()
}

func (q *queuePair) Break() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.fail()
	return nil
}

func (q *queuePair) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.pairs, q.number)
	q.objects--
	return nil
}

type address struct {
	*adapter
	path device.Path
}

func (a *adapter) NewAddress(path device.Path) (device.Address, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.objects++
	return address{a, path}, nil
}

func (a address) Send(id uint64, from rdma.Span, qp uint32) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	q := a.datagrams
	if q.queued == q.depth || !a.allows(from, 0) {
		return a.violate("a datagram is posted to a full queue, or has a bad key")
	}
	q.queued++
	a.complete(completion{Completion: device.Completion{ID: id}, of: q, places: 1})
	if peer := a.reach(a.path, qp, len(from.Bytes)); peer != nil && len(peer.receives.posted) > 0 {
		return peer.deliver(from.Bytes, device.GRHSize)
	}
	return nil
}

func (a address) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.objects--
	return nil
}
