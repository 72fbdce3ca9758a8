//go:build linux

package shm

import (
	"errors"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fifo"
	"github.com/mpigo/mpigo/transports"
)

// maxLossDelay is how long a stalled transfer may keep a loss from being reported.
const maxLossDelay = 50 * time.Millisecond

var errRecord = errors.New("shm: the peer's FIFO holds a record that makes no sense")

// A placement is the stream that is arriving. A FIFO carries one at a time.
type placement struct {
	header transports.Header
	size   int
	rest   []byte // to be filled; empty between streams
}

// receive delivers records up to the end of a batch, and ends the consumer's
// turn, which the caller has taken.
func (p *peer) receive(r extension.Receiver) {
	c := &p.in
	for s := c.Next(); s != nil; s = c.Next() {
		var err error
		more := true
		if length := s.Length; length <= c.frameSize {
			more, err = r.Take(p.process, &s.Header, c.Pop(s, length))
		} else {
			err = p.receiveChunk(s, length)
		}
		if err != nil {
			p.stop(err)
			c.turn.Store(broken)
			return
		}
		if c.Release() {
			if c.wanted.Load() != 0 {
				p.notify()
			}
			break
		}
		if !more {
			break
		}
	}
	c.giveBack()
	// If the background goroutine has passed over this turn, spare it the rest of its pause.
	if bell := &p.module.bell; bell.armed.Load() != 0 && c.ready() {
		bell.wake()
	}
}

func (p *peer) receiveChunk(s *fifo.Slot, length uint32) error {
	left, in := length&^chunkFlag, &p.placement
	if length&chunkFlag == 0 || left == 0 || left > transports.MaxStream {
		return errRecord
	}
	if len(in.rest) == 0 {
		h := s.Header
		dst, err := p.inbox.Place(h, int(left))
		if err != nil {
			return err
		}
		*in = placement{header: h, size: int(left), rest: dst[:left]}
	}
	if int(left) != len(in.rest) {
		return errRecord
	}
	in.rest = in.rest[copy(in.rest, p.in.Pop(s, min(left, p.in.chunkSize))):]
	if len(in.rest) == 0 {
		in.rest = nil
		p.inbox.Placed(in.header, in.size, nil)
	}
	return nil
}

// stopReceiving takes the consumer for good, and waits for the end of a transfer from the
// peer. Unless it is this end that has stopped, it first delivers what the peer sent before
// its end. It calls overdue, maybe often, if a stalled transfer holds it up.
func (p *peer) stopReceiving(overdue func()) {
	c, m := &p.in, p.module
	intact := p.awaitTurn(overdue)
	for start := c.Position(); intact && p.ctx.Err() == nil && c.Position()-start < c.Slots && c.Next() != nil; {
		p.receive((*forwarder)(m))
		intact = p.awaitTurn(overdue)
	}
	m.await(func() bool { return m.reader.from.Load() != p }, overdue)
}

// awaitTurn waits for the consumer's turn and reports whether the consumer is intact.
func (p *peer) awaitTurn(overdue func()) (intact bool) {
	p.module.await(func() bool {
		intact = p.in.take()
		return intact || p.in.turn.Load() == broken
	}, overdue)
	return intact
}

// await polls, so that what it waits for can end with a plain store.
func (m *module) await(done func() bool, overdue func()) {
	start := time.Now()
	for pause := minPause; !done(); pause = nextPause(pause) {
		if m.reader.stalled.Load() && time.Since(start) > maxLossDelay {
			overdue()
		}
		time.Sleep(pause)
	}
}

// abandonPlacement gives up on a stream that has arrived in part.
func (p *peer) abandonPlacement(err error) {
	if in := &p.placement; len(in.rest) > 0 {
		in.rest = nil
		p.inbox.Placed(in.header, in.size, err)
	}
}
