//go:build verbs && linux && cgo

package verbs

import (
	"cmp"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// A placement is the receiver's side of a stream, from Place to Placed.
type placement struct {
	header transports.Header
	lane   int
	dst    []byte
	// A stream that is read has a region, of dst, and a source.
	region *ibv.Region
	source ibv.Remote
	// next is the first byte that no read is posted for, under the module's mu, or
	// else that no chunk has filled.
	next int
}

// place begins the stream that msg is the first to tell of.
func (e *endpoint) place(msg *message) (*placement, error) {
	dst, err := e.inbox.Place(msg.header, msg.size)
	if err != nil {
		return nil, err
	}
	p := &placement{header: msg.header, lane: msg.lane, dst: dst}
	e.placements[msg.lane] = p
	return p, nil
}

func (e *endpoint) receiveOffer(msg *message) error {
	if e.placements[msg.lane] != nil {
		return errMessage
	}
	p, err := e.place(msg)
	if err != nil {
		return err
	}
	m := e.module
	p.source, p.region = parseRemote(msg.payload), m.register(p.dst, ibv.LocalWrite)
	m.mu.Lock()
	defer m.unlock()
	if p.region == nil {
		e.send(message{kind: declined, lane: p.lane})
	} else {
		e.reads.push(p)
		e.flush()
	}
	return nil
}

func (e *endpoint) receiveChunk(msg *message) (err error) {
	p := e.placements[msg.lane]
	if p == nil {
		p, err = e.place(msg)
		if err != nil {
			return err
		}
	}
	if p.region != nil || p.header != msg.header || len(msg.payload) > len(p.dst)-p.next {
		return errMessage
	}
	p.next += copy(p.dst[p.next:], msg.payload)
	if p.next == len(p.dst) {
		return e.placed(p, nil)
	}
	return nil
}

// postRead posts as much of the oldest placement as both ports take in one
// message. The caller holds mu.
func (e *endpoint) postRead() {
	p := e.reads.first()
	size := min(len(p.dst)-p.next, e.maxMessage())
	into, from := p.region.Span(p.dst[p.next:][:size]), p.source.Add(p.next)
	var r request
	p.next += size
	if p.next == len(p.dst) {
		r.fills = e.reads.pop()
	}
	e.unsignalled = 0
	if err := e.qp.Read(e.takeBuffer(r), into, from); err != nil {
		e.stop(err)
	}
}

// finishRead ends a placement whose last read has succeeded. The sender keeps its
// region until it hears of that, and a read of a region that is gone fails, so
// the bytes are those of a send that was still live.
func (e *endpoint) finishRead(p *placement) error {
	e.module.mu.Lock()
	e.send(message{kind: taken, lane: p.lane})
	e.module.mu.Unlock()
	return e.placed(p, nil)
}

// placed hands the memory back to the runtime, with the error that it returns.
func (e *endpoint) placed(p *placement, err error) error {
	e.placements[p.lane] = nil
	if p.region != nil {
		err = cmp.Or(err, p.region.Close())
	}
	e.inbox.Placed(p.header, len(p.dst), err)
	return err
}

// abandonPlacements fails what a stopped endpoint had yet to receive.
func (e *endpoint) abandonPlacements(err error) {
	e.module.draining.Lock()
	defer e.module.draining.Unlock()
	for _, p := range e.placements {
		if p != nil {
			_ = e.placed(p, err)
		}
	}
}
