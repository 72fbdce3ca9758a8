//go:build linux

package shm

import (
	"errors"

	"github.com/mpigo/mpigo/transports"
)

var errRecord = errors.New("shm: the peer's FIFO holds a record that makes no sense")

// A placement is the stream that is arriving. A FIFO carries one at a time.
type placement struct {
	header transports.Header
	size   int
	rest   []byte // to be filled; empty between streams
}

// receive delivers records up to the end of a batch and frees the consumer,
// which the caller has taken.
func (p *peer) receive() {
	c := &p.in
	for s := c.next(); s != nil; s = c.next() {
		var err error
		switch length := s.length; {
		case length <= inlineSize:
			err = p.inbox.Send(s.header, c.popInline(s, length))
		case length <= c.frameSize:
			err = p.inbox.Send(s.header, c.pop(s, length))
		default:
			err = p.receiveChunk(s, length)
		}
		if err != nil {
			p.stop(err)
			c.turn.Store(broken)
			return
		}
		if c.publish() {
			if c.wanted.Load() != 0 {
				p.bell.wake()
			}
			break
		}
	}
	c.turn.Store(uint64(c.head.slot))
	// The background goroutine passes over a consumer that is taken, and may have gone to sleep.
	if bell := &p.module.bell; bell.armed.Load() != 0 {
		if _, more := c.ready(); more {
			bell.answer()
		}
	}
}

func (p *peer) receiveChunk(s *slot, length uint32) error {
	left, in := length&^chunkFlag, &p.placement
	if length&chunkFlag == 0 || left == 0 || left > transports.MaxStream {
		return errRecord
	}
	if len(in.rest) == 0 {
		h := s.header
		dst, err := p.inbox.Place(h, int(left))
		if err != nil {
			return err
		}
		*in = placement{header: h, size: int(left), rest: dst[:left]}
	}
	if int(left) != len(in.rest) {
		return errRecord
	}
	in.rest = in.rest[copy(in.rest, p.in.pop(s, min(left, p.in.chunkSize))):]
	if len(in.rest) == 0 {
		in.rest = nil
		p.inbox.Placed(in.header, in.size, nil)
	}
	return nil
}

// stopReceiving takes the consumer for good. Unless it is this end that has
// stopped, it first delivers what the peer sent before its end.
func (p *peer) stopReceiving() {
	c := &p.in
	intact := c.seize()
	for start := c.head.slot; intact && p.ctx.Err() == nil && c.head.slot-start < c.slotCount && c.next() != nil; {
		p.receive()
		intact = c.seize()
	}
}

// abandonPlacement gives up on a stream that has arrived in part.
func (p *peer) abandonPlacement(err error) {
	if in := &p.placement; len(in.rest) > 0 {
		in.rest = nil
		p.inbox.Placed(in.header, in.size, err)
	}
}
