package osc

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/transports"
)

// A Link is the one-sided protocol between this process and one other. Each is the origin of its own
// ranks' operations and the target of the other's. A target answers from within its transport's call,
// on whichever goroutine drives that, so none of its ranks takes part.
//
//	origin                             target
//	put offset count bytes          ->              a write: it is over for the caller at once
//	accumulate offset count bytes   ->              likewise
//	flush count                     ->
//	                                <- flushed count  once it has applied the count that was asked for
//
//	put offset serial, streamed     ->              a transfer: it lasts until its answer
//	                                <- stored serial size
//	get offset serial size streamed ->              the last, if it lacks the credit for a copy
//	fetch offset serial operands    ->
//	                                <- data serial offset bytes, sent or streamed
//	                                <- refused serial  or else, if the window is gone
//
//	lock serial origin exclusive    ->
//	                                <- locked serial failure
//	unlock serial reason            ->              after any answer, or to give up waiting
//
// All frames but streams take one rail and keep their order. Over RDMA, a put or a get has no frame.
type Link struct {
	origin origin
	locker locker
	target target
}

const (
	// maxSent is the most bytes that go in one frame. A stream saves a copy at each end.
	maxSent = 32 << 10
	// maxCredit is enough to keep a fast link busy.
	maxCredit = 4 << 20
)

func (l *Link) init(e *Engine, wire *pml.Link, credit int64) {
	l.origin.wire, l.origin.credit, l.origin.oldest = wire, uint64(min(credit, maxCredit)), 1
	l.locker.wire, l.locker.host = wire, e.host
	l.target.wire, l.target.engine, l.target.streamed = wire, e, l.target.loseIfFailed
}

func sentLimit(wire *pml.Link) int { return min(wire.Route.EagerLimit, maxSent) }

// cost returns what a write of size bytes counts for.
func cost(size int) uint64 { return uint64(size) + cacheLine }

// Receive takes a frame that the peer has sent.
func (l *Link) Receive(h transports.Header, payload []byte) error {
	race.Acquire()
	defer l.origin.wire.End()
	switch f := parseFrame(h); f.typ {
	case flushedFrame:
		l.origin.confirm(f.serial)
		return nil
	case storedFrame:
		return l.origin.stored(f.serial, f.value)
	case dataFrame:
		return l.origin.receive(&f, payload)
	case refusedFrame:
		return l.origin.refused(f.serial)
	case lockedFrame:
		return l.locker.answered(&f)
	default:
		return l.target.serve(&f, payload)
	}
}

// Place is that of transports.Inbox.
func (l *Link) Place(h transports.Header, size int) ([]byte, error) {
	race.Acquire()
	switch f := parseFrame(h); f.typ {
	case putFrame:
		return l.target.place(&f, size)
	case dataFrame:
		return l.origin.place(&f, size)
	}
	return nil, pml.ErrFrame
}

// Placed is that of transports.Inbox.
func (l *Link) Placed(h transports.Header, size int, err error) {
	if err != nil {
		l.origin.wire.Lost(err)
	}
	if f := parseFrame(h); f.typ == dataFrame {
		l.origin.placed(f.serial)
	} else if err == nil {
		l.target.answer(&frame{typ: storedFrame, serial: f.serial, value: uint64(size)}, nil)
	}
}

// Lose fails with loss what waits for the peer, and releases the locks that the peer holds.
func (l *Link) Lose(loss error) {
	l.origin.lose(loss)
	l.locker.lose(loss)
	l.target.lose()
}
