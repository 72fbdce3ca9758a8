package rdma

import (
	"cmp"

	"github.com/mpigo/mpigo/transports"
)

// Everything here is called with the module's draining.

// A placement is the receiver's side of a stream, from Place to Placed.
type placement struct {
	header  transports.Header
	lane    int
	dst     []byte  // nil while its lane is idle
	next    int     // the first byte that no offer or chunk has come for
	ahead   *region // of the segment that starts there, if it is registered already
	reading int     // segments that have not been read successfully
}

// place takes a message about a stream. The first of a lane begins it.
func (e *endpoint) place(msg *message) error {
	p := &e.placements[msg.lane]
	switch {
	case p.dst == nil:
		dst, err := e.inbox.Place(msg.header, msg.size)
		if err != nil {
			return err
		}
		*p = placement{header: msg.header, lane: msg.lane, dst: dst}
	case msg.kind == announce || p.header != msg.header || len(p.dst) != msg.size:
		return errMessage
	}
	switch {
	case msg.kind == announce:
		e.registerAhead(p)
	case msg.kind == offer && p.next == msg.segment*segmentSize && e.maxRDMA() > 0:
		e.read(p, msg.segment, msg.remote)
		e.registerAhead(p)
	case msg.kind == chunk && len(msg.payload) <= len(p.dst)-p.next:
		unwanted := p.ahead // the sender could not register its end
		p.next, p.ahead = p.next+copy(p.dst[p.next:], msg.payload), nil
		return e.finishIfFull(p, unwanted.release())
	default:
		return errMessage
	}
	return nil
}

// registerAhead registers the next segment while the sender does.
func (e *endpoint) registerAhead(p *placement) {
	if p.next < len(p.dst) {
		p.ahead = e.module.acquire(segmentAt(p.dst, p.next), Sink)
	}
}

// read starts to fetch the next segment. The sender keeps its region until it hears that this
// has ended, and a read of a region that is gone fails, so the bytes are those of a send that
// was still live.
func (e *endpoint) read(p *placement, segment int, from Remote) {
	m, into, r := e.module, segmentAt(p.dst, p.next), p.ahead
	if r == nil {
		r = m.acquire(into, Sink)
	}
	p.next, p.ahead = p.next+len(into), nil
	p.reading++
	m.users.Add(1)
	m.mu.Lock()
	defer m.unlock()
	e.enqueue(transfer{op: Read, local: into, remote: from, region: r, placement: p, segment: segment})
}

// endRead answers before it deregisters, which the sender need not wait for.
func (e *endpoint) endRead(t *transfer, err error) {
	p := t.placement
	if err == nil {
		p.reading--
		e.module.mu.Lock()
		e.send(message{kind: taken, lane: p.lane, segment: t.segment})
		e.module.mu.Unlock()
	}
	if err = e.finishIfFull(p, cmp.Or(err, t.region.release())); err != nil {
		_ = e.fail(err)
	}
}

// finishIfFull hands the memory back to the runtime if all is there, unless there is an error, which it returns.
func (e *endpoint) finishIfFull(p *placement, err error) error {
	if err == nil && p.next == len(p.dst) && p.reading == 0 {
		e.placed(p, nil)
	}
	return err
}

func (e *endpoint) placed(p *placement, err error) {
	header, size := p.header, len(p.dst)
	*p = placement{}
	e.inbox.Placed(header, size, err)
}

// abandonPlacements fails what a stopped endpoint had yet to receive, after its transfers.
func (e *endpoint) abandonPlacements(err error) {
	for lane := range e.placements {
		if p := &e.placements[lane]; p.dst != nil {
			_ = p.ahead.release() // the stream fails in any case
			e.placed(p, err)
		}
	}
}
