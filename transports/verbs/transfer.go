//go:build verbs && linux && cgo

package verbs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// maxAdmitted is how many long transfers with one peer are under way at a time,
// which bounds the memory that is registered for them.
const maxAdmitted = 4

var errOtherModule = errors.New("verbs: the address belongs to another port than the endpoint's peer")

// A transfer is a call of Write or Read.
type transfer struct {
	write  bool
	local  []byte
	remote ibv.Remote
	done   func(error)
	region *ibv.Region // of local; without one the bytes go through the buffers
}

// long reports whether the transfer is worth registering.
func (t *transfer) long() bool { return len(t.local) > maxCopied }

// transfers is what a connection has of them. Each passes through the queues in
// this order, and a short one skips the first. One that is in none is in the hands
// of a goroutine that does not hold mu, and which ends it if the endpoint has stopped.
type transfers struct {
	unadmitted queue[transfer]
	unposted   queue[transfer]
	incomplete queue[transfer]
	admitted   int // long ones that are past the first queue
	begun      int // bytes that are posted of the first in unposted
}

var _ extension.RDMAEndpoint = (*endpoint)(nil)

// PeerModule implements extension.RDMAEndpoint.
func (e *endpoint) PeerModule() uint64 { return e.peer.moduleID() }

// Write implements extension.RDMAEndpoint.
func (e *endpoint) Write(src []byte, to extension.RemoteAddress, done func(error)) {
	if err := e.submit(transfer{write: true, local: src, done: done}, to); err != nil {
		done(err)
	}
}

// Read implements extension.RDMAEndpoint.
func (e *endpoint) Read(dst []byte, from extension.RemoteAddress, done func(error)) {
	if err := e.submit(transfer{local: dst, done: done}, from); err != nil {
		done(err)
	}
}

// submit queues a transfer, unless it returns an error.
func (e *endpoint) submit(t transfer, at extension.RemoteAddress) error {
	if len(t.local) == 0 || len(t.local) > transports.MaxStream {
		return fmt.Errorf("verbs: a transfer of %d bytes is not within 1 to %d", len(t.local), transports.MaxStream)
	}
	if at.Module != e.PeerModule() {
		return errOtherModule
	}
	t.remote = ibv.Remote{Address: at.Address, Key: uint32(at.Key)}
	m := e.module
	m.mu.Lock()
	if err := e.start(); err != nil {
		m.mu.Unlock()
		return err
	}
	m.users.Add(1)
	if t.long() {
		e.unadmitted.push(t)
		m.mu.Unlock()
		e.admit()
	} else {
		e.unposted.push(t)
		e.flush()
		m.unlock()
	}
	return nil
}

// admit registers the long transfers whose turn has come. They wait until the
// connection is established, as its queue pair may need the locked memory.
func (e *endpoint) admit() {
	m := e.module
	m.mu.Lock()
	for e.err == nil && e.connected && e.admitted < maxAdmitted && e.unadmitted.size > 0 {
		t := e.unadmitted.pop()
		e.admitted++
		m.unlock()
		access := ibv.LocalWrite
		if t.write {
			access = ibv.LocalRead
		}
		t.region = m.register(t.local, access)
		m.mu.Lock()
		if err := e.err; err != nil {
			m.mu.Unlock()
			e.endTransfer(t, err)
			return
		}
		e.unposted.push(t)
		e.flush()
	}
	m.unlock()
}

// postTransfer posts as much of the oldest transfer as one request takes. The
// caller holds mu.
func (e *endpoint) postTransfer() {
	m, t := e.module, e.unposted.first()
	most := e.maxMessage()
	if t.region == nil {
		most = min(most, eagerLimit)
	}
	part, remote := t.local[e.begun:min(e.begun+most, len(t.local))], t.remote.Add(e.begun)
	e.begun += len(part)
	r := request{last: e.begun == len(t.local)}
	if r.last {
		e.incomplete.push(e.unposted.pop())
		e.begun = 0
	}
	if t.region == nil && !t.write {
		r.copyTo = part
	}
	id := e.takeBuffer(r)

	region := t.region
	if region == nil {
		buffer := m.buffer(id)[:len(part)]
		if t.write {
			copy(buffer, part)
		}
		region, part = m.region, buffer
	}
	post := e.qp.Read
	if t.write {
		post = e.qp.Write
	}
	e.unsignalled = 0
	if err := post(id, region.Span(part), remote); err != nil {
		e.stop(err)
	}
}

// finishTransfer ends a transfer whose last request has succeeded, and lets the
// next long one have its place.
func (e *endpoint) finishTransfer(t transfer) {
	e.endTransfer(t, nil)
	if t.long() {
		e.module.mu.Lock()
		e.admitted--
		e.module.mu.Unlock()
		e.admit()
	}
}

func (e *endpoint) endTransfer(t transfer, err error) {
	if t.region != nil {
		err = cmp.Or(err, t.region.Close())
	}
	t.done(err)
	e.module.users.Done()
}

// abandonTransfers fails those that a stopped endpoint had yet to complete.
func (e *endpoint) abandonTransfers(err error) {
	e.module.mu.Lock()
	left := e.transfers
	e.transfers = transfers{}
	e.module.mu.Unlock()
	for _, q := range []*queue[transfer]{&left.incomplete, &left.unposted, &left.unadmitted} {
		for q.size > 0 {
			e.endTransfer(q.pop(), err)
		}
	}
}
