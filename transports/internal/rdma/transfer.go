package rdma

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

// maxAdmitted is how many segments of long writes and reads with one peer are under way at
// a time, which bounds the memory that is registered for them.
const maxAdmitted = 4 * maxSegments

var errOtherModule = errors.New("the address belongs to another port than the endpoint's peer")

// A transfer is a write or read of at most one segment.
type transfer struct {
	op       Op
	local    []byte
	remote   Remote
	done     func(error)
	region   *region // with local in it; without one the bytes go through the buffers
	admitted bool    // it counts among those that are
	// The read of a stream's segment has these in place of done.
	placement *placement
	segment   int

	posted      int // bytes
	outstanding int // requests
}

// transfers is what a connection has of them. Each passes through the queues in
// this order, and one that needs no registration skips the first. One that is in none is in the
// hands of a goroutine that does not hold mu, and which ends it if the endpoint has stopped.
type transfers struct {
	unadmitted queue[transfer]
	unposted   queue[*transfer]
	incomplete []*transfer
	admitted   int // those that have left the first queue
}

var _ extension.RDMAEndpoint = (*endpoint)(nil)

// PeerModule implements extension.RDMAEndpoint.
func (e *endpoint) PeerModule() uint64 { return e.card.moduleID() }

// maxRDMA is the longest write or read that both ports take.
func (e *endpoint) maxRDMA() int { return int(min(e.module.card().MaxRDMA, e.card.MaxRDMA)) }

// Write implements extension.RDMAEndpoint.
func (e *endpoint) Write(src []byte, to extension.RemoteAddress, done func(error)) {
	if err := e.submit(Write, src, to, done); err != nil {
		done(err)
	}
}

// Read implements extension.RDMAEndpoint.
func (e *endpoint) Read(dst []byte, from extension.RemoteAddress, done func(error)) {
	if err := e.submit(Read, dst, from, done); err != nil {
		done(err)
	}
}

// submit queues the transfers of a call, unless it returns an error.
func (e *endpoint) submit(op Op, local []byte, at extension.RemoteAddress, done func(error)) error {
	m, remote := e.module, Remote{at.Address, at.Key}
	if len(local) == 0 || len(local) > transports.MaxStream {
		return fmt.Errorf("%s: a transfer of %d bytes is not within 1 to %d", m.transport, len(local), transports.MaxStream)
	}
	if at.Module != e.PeerModule() || e.maxRDMA() == 0 {
		return fmt.Errorf("%s: %w", m.transport, errOtherModule)
	}
	if err := e.lockForUse(); err != nil {
		return err
	}
	segments := (len(local) + segmentSize - 1) / segmentSize
	m.users.Add(segments)
	if len(local) <= maxCopied {
		e.enqueue(transfer{op: op, local: local, remote: remote, done: done})
		m.unlock()
		return nil
	}
	if segments > 1 {
		done = afterAll(segments, done)
	}
	for from := 0; from < len(local); from += segmentSize {
		e.unadmitted.push(transfer{op: op, local: segmentAt(local, from), remote: remote.add(from), done: done, admitted: true})
	}
	m.mu.Unlock()
	e.admit()
	return nil
}

// afterAll returns a function whose n'th call gives the first error of all to done.
func afterAll(n int, done func(error)) func(error) {
	var mu sync.Mutex
	var first error
	return func(err error) {
		mu.Lock()
		n, first = n-1, cmp.Or(first, err)
		last := n == 0
		mu.Unlock()
		if last {
			done(first)
		}
	}
}

// admit registers the transfers whose turn has come, and posts each before it registers the
// next. They wait until the connection is established, as its link may need the locked memory.
func (e *endpoint) admit() {
	m := e.module
	m.mu.Lock()
	for e.err == nil && e.connected && e.admitted < maxAdmitted && e.unadmitted.size > 0 {
		t := e.unadmitted.pop()
		e.admitted++
		m.unlock()
		use := Sink
		if t.op == Write {
			use = Source
		}
		t.region = m.acquire(t.local, use)
		m.mu.Lock()
		if err := e.err; err != nil {
			m.mu.Unlock()
			e.endTransfer(&t, err)
			return
		}
		e.enqueue(t)
	}
	m.unlock()
}

// enqueue has a transfer posted, which the caller has added to users. It holds mu, and releases it with unlock.
func (e *endpoint) enqueue(t transfer) {
	e.unposted.push(e.module.transfers.get(t))
	e.flush()
}

// postTransfer posts as much of the oldest transfer as one request takes. The
// caller holds mu.
func (e *endpoint) postTransfer() {
	t, most := e.unposted.first(), e.maxRDMA()
	if t.region == nil {
		most = min(most, eagerLimit)
	}
	part, b := t.local[t.posted:min(t.posted+most, len(t.local))], e.takeBuffer()
	b.transfer, b.request = t, Request{Op: t.op, ID: b.id, Local: Span{b.Bytes[:min(len(part), BufferSize)], b.Key}, Remote: t.remote.add(t.posted)}
	switch {
	case t.region != nil:
		b.request.Local = t.region.span(part)
	case t.op == Write:
		copy(b.Bytes, part)
	default:
		b.copyTo = part
	}
	t.posted += len(part)
	t.outstanding++
	if t.posted == len(t.local) {
		e.incomplete = append(e.incomplete, e.unposted.pop())
	}
	e.issue(b)
}

// advance counts a request of t that has succeeded. If that was the last, it takes t out of
// the connection and returns it. The caller holds mu.
func (e *endpoint) advance(t *transfer) (_ transfer, finished bool) {
	t.outstanding--
	if t.outstanding > 0 || t.posted < len(t.local) {
		return transfer{}, false
	}
	i := slices.Index(e.incomplete, t)
	e.incomplete = slices.Delete(e.incomplete, i, i+1)
	return e.module.transfers.put(t), true
}

// finishTransfer ends a transfer that has succeeded, and lets the next have its place.
func (e *endpoint) finishTransfer(t *transfer) {
	e.endTransfer(t, nil)
	if t.admitted {
		e.module.mu.Lock()
		e.admitted--
		e.module.mu.Unlock()
		e.admit()
	}
}

func (e *endpoint) endTransfer(t *transfer, err error) {
	defer e.module.users.Done()
	if t.placement != nil {
		e.endRead(t, err)
	} else {
		t.done(cmp.Or(err, t.region.release()))
	}
}

// abandonTransfers fails those that a stopped endpoint had yet to complete. The caller holds draining.
func (e *endpoint) abandonTransfers(err error) {
	e.module.mu.Lock()
	left := e.transfers
	e.transfers = transfers{}
	e.module.mu.Unlock()
	for _, t := range left.incomplete {
		e.endTransfer(t, err)
	}
	for left.unposted.size > 0 {
		e.endTransfer(left.unposted.pop(), err)
	}
	for left.unadmitted.size > 0 {
		e.endTransfer(new(left.unadmitted.pop()), err)
	}
}
