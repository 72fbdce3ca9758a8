package pml

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/lazymap"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// An incoming stands in for another process's rendezvous send, so that the
// matcher can treat it as it does those of this process.
type incoming struct {
	Request
	link    *Link
	serial  uint64
	address uint64
	onRead  func(error) // read, without allocating

	receiverWaits bool // the receive was Awaited when it matched

	// The rest is guarded by the link's lock.
	withdrawn     bool     // a message to the actor refers to it, so it is never reused
	senderFailure error    // if that has withdrawn it; set once, before that message
	recv          *Request // that it has matched
	dst           typemap.Segment
	missing       int      // bytes
	placed        int      // pieces that a transport is filling
	staged        []*piece // those of them that have yet to be unpacked
	failed        error
	timing        fetchTiming
}

// ErrWithdrawn is the cause for a Host to give to Matcher.Withdraw.
var ErrWithdrawn = errors.New("withdrawn")

func (l *Link) receiveRTS(e *Envelope, payload []byte) error {
	if len(payload) != rtsSize || !l.host.Runs(e.Dest()) {
		return ErrFrame
	}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(payload[8*i:]) }
	size := word(1) &^ awaitedFlag
	if size > math.MaxInt || word(2) > math.MaxInt {
		return ErrFrame
	}
	in, _ := incomings.Get().(*incoming)
	if in == nil {
		in = new(incoming)
		in.remote, in.onRead = in, in.read
	}
	in.Envelope, in.serial, in.room, in.Count, in.address = *e, word(0), int(size), int(word(2)), word(3)
	in.link, in.Awaited = l, word(1)&awaitedFlag != 0
	l.mu.Lock()
	lost := l.lost != nil // then its data can never be fetched
	if !lost {
		lazymap.Put(&l.unmatched, in.serial, in)
	}
	l.mu.Unlock()
	if !lost {
		l.host.RTS(e.Dest(), &in.Request)
	}
	return nil
}

// receiveWithdrawal takes a failureWord. No receive may fail for a rank before it can acknowledge that failure.
func (l *Link) receiveWithdrawal(serial, failure uint64) {
	if failure == 0 {
		l.withdrawIncoming(serial, nil)
		return
	}
	rank := int(failure - 1)
	l.host.AfterFailure(rank, func() { l.withdrawIncoming(serial, needed(rank)) })
}

func (l *Link) withdrawIncoming(serial uint64, senderFailure error) {
	l.mu.Lock()
	in := l.unmatched[serial]
	if in != nil && !in.withdrawn {
		in.withdrawn, in.senderFailure = true, senderFailure
	}
	l.mu.Unlock()
	if in != nil {
		l.host.Withdraw(in.Envelope.Dest(), &in.Request)
	}
}

// finish answers the RTS: the sender's buffer is not needed any more.
func (in *incoming) finish(err error) {
	l := in.link
	l.mu.Lock()
	delete(l.unmatched, in.serial)
	l.mu.Unlock()
	l.send(in.Envelope.Dest(), transports.Header{in.serial, failureWord(err), 0, uint64(fin)}, appendError(nil, err))
	in.recycle()
}

func (in *incoming) recycle() {
	in.recv, in.dst, in.timing.chooser = nil, typemap.Segment{}, nil
	if !in.withdrawn {
		in.link, in.failed = nil, nil
		incomings.Put(in)
	}
}

// reader returns the first rail if a message is best read from its sender's memory, or nil. Where
// that takes a core, it is not so while both ends send: neither could help the other, and a
// system call's copy takes longer than the two of a stream.
func (l *Link) reader(duplex bool) transports.MemoryReader {
	reader, can := l.Route.First[0].Endpoint.(transports.MemoryReader)
	if _, takesCore := reader.(extension.AsyncReader); !can || !reader.ReadsMemory() || duplex && takesCore {
		return nil
	}
	return reader
}

// fetch brings the message to dst, which is not empty, and completes recv.
func (in *incoming) fetch(recv *Request, dst typemap.Segment) {
	l := in.link
	l.begun.Add(1)
	in.recv, in.dst = recv, dst
	reader := l.reader(l.sending.Load() > 0)
	switch async, isAsync := reader.(extension.AsyncReader); {
	case in.address == 0 || reader == nil || dst.Map != nil || in.hasOutlivedSender():
		in.sendCTS()
	case isAsync && in.receiverWaits && (in.Awaited || in.serial <= async.Awaited()) && in.chooseMethod() == byStream:
		in.sendCTS()
	case isAsync:
		async.StartRead(dst.Bytes[:dst.Len], in.address, in.onRead)
	default:
		in.read(reader.ReadMemory(dst.Bytes[:dst.Len], in.address))
	}
}

// chooseMethod is for a message whose two ranks both wait for it, since a stream stalls while either computes.
func (in *incoming) chooseMethod() fetchMethod {
	l := in.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.choosers == nil {
		l.choosers = new(methodChoosers)
	}
	in.timing = l.choosers.of(in.dst.Len).next(time.Now)
	return in.timing.method
}

// stopTiming is called when the data has arrived.
func (in *incoming) stopTiming() {
	if in.timing.chooser != nil {
		in.link.mu.Lock()
		defer in.link.mu.Unlock()
		in.timing.record(in.dst.Len, time.Now())
	}
}

// read takes the result of reading the sender's memory.
func (in *incoming) read(err error) {
	if err != nil {
		in.sendCTS()
		return
	}
	in.stopTiming()
	l, recv := in.link, in.recv
	in.finish(nil)
	recv.transferred(nil)
	l.ended.Add(1)
}

// sendCTS asks the sender to stream the message.
func (in *incoming) sendCTS() {
	l, dst := in.link, in.dst
	rank, h := in.Envelope.Dest(), transports.Header{in.serial, 0, uint64(dst.Len), uint64(cts)}
	if dst.Map != nil {
		h[3] |= uint64(dst.Grain()) << 32
	}
	l.mu.Lock()
	delete(l.unmatched, in.serial)
	l.serial++
	h[1] = l.serial
	lost := l.lost != nil
	in.missing, in.failed = dst.Len, l.lost
	if !lost {
		lazymap.Put(&l.cleared, h[1], in)
	}
	l.mu.Unlock()
	if lost {
		in.complete()
	} else {
		l.send(rank, h, nil)
	}
}

// PlaceSegment is that of extension.UnpackingInbox.
func (l *Link) PlaceSegment(h transports.Header, size int) (typemap.Segment, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	in, offset := l.cleared[h[0]], h[1]
	if in == nil || in.failed != nil || Kind(h[3]) != data || size <= 0 || size > in.dst.Len || offset > uint64(in.dst.Len-size) {
		return typemap.Segment{}, ErrFrame
	}
	in.placed++
	return in.dst.Segment(int(offset), size), nil
}

// Place is that of transports.Inbox. Data that is not contiguous arrives in a piece, which Placed unpacks.
func (l *Link) Place(h transports.Header, size int) ([]byte, error) {
	dst, err := l.PlaceSegment(h, size)
	if dst.Map == nil {
		return dst.Bytes[dst.From:][:dst.Len], err
	}
	p := takePiece(dst.From, size)
	l.mu.Lock()
	defer l.mu.Unlock()
	in := l.cleared[h[0]]
	in.staged = append(in.staged, p)
	return p.bytes, nil
}

// Placed is that of transports.Inbox.
func (l *Link) Placed(h transports.Header, size int, err error) {
	if err != nil {
		l.Lost(err)
	}
	l.mu.Lock()
	in := l.cleared[h[0]]
	if i := slices.IndexFunc(in.staged, func(p *piece) bool { return p.from == int(h[1]) }); i >= 0 {
		p := in.staged[i]
		in.staged = slices.Delete(in.staged, i, i+1)
		l.mu.Unlock()
		if err == nil {
			in.dst.Unpack(p.bytes, p.from)
		}
		p.release()
		l.mu.Lock()
	}
	in.placed--
	in.missing -= size
	last := in.placed == 0 && (in.failed != nil || in.missing <= 0)
	if last {
		delete(l.cleared, h[0])
	}
	l.mu.Unlock()
	if last {
		in.complete()
	}
}

// complete ends a receive that no transport is working on.
func (in *incoming) complete() {
	l, recv, failed := in.link, in.recv, in.failed
	in.stopTiming()
	in.recycle()
	recv.transferred(failed)
	l.ended.Add(1)
}
