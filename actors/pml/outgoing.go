package pml

import (
	"cmp"
	"encoding/binary"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/lazymap"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// The payload of an RTS on a link is four words: serial, size, count, and
// the address of the buffer or 0.
const rtsSize = 32

// awaitedFlag is set in the size of a send that is Awaited from its start.
const awaitedFlag = 1 << 63

var rtsPayloads = sync.Pool{New: func() any { return new([rtsSize]byte) }}

// An outgoing is a rendezvous send to another process.
type outgoing struct {
	link      *Link
	send      *Request
	withdrawn error // the cause, once a withdrawal has been sent
	awaited   bool  // guarded by the link's lock
	pinner    runtime.Pinner

	streams atomic.Int64 // those that a transport still has, and packers at work
	packed  atomic.Int64 // the bytes that packers have claimed
	failed  atomic.Pointer[error]
	done    func(error) // streamed, without allocating
}

// SendRTS starts an addressed rendezvous send. Where the peer can read this process's
// memory, the buffer is pinned for that.
func (l *Link) SendRTS(send *Request) {
	out, _ := outgoings.Get().(*outgoing)
	if out == nil {
		out = new(outgoing)
		out.done = out.streamed
	}
	out.link, out.send, out.withdrawn, out.awaited = l, send, nil, send.Awaited
	l.sending.Add(1)
	var address uint64
	if len(send.Buf) > 0 && send.Map == nil && l.reader(send.Duplex) != nil {
		out.pinner.Pin(&send.Buf[0])
		address = uint64(memory.Address(send.Buf))
	}
	// The answer may come, and out be reused, before Send has returned.
	payload := rtsPayloads.Get().(*[rtsSize]byte)
	defer rtsPayloads.Put(payload)
	size := uint64(send.room)
	if send.Awaited {
		size |= awaitedFlag
	}
	binary.LittleEndian.PutUint64(payload[8:], size)
	binary.LittleEndian.PutUint64(payload[16:], uint64(send.Count))
	binary.LittleEndian.PutUint64(payload[24:], address)
	e := send.Envelope

	l.mu.Lock()
	l.serial++
	serial, lost := l.serial, l.lost
	send.serial = serial
	if lost == nil {
		lazymap.Put(&l.unanswered, serial, out)
		l.countUnawaited(out, 1)
	}
	l.mu.Unlock()
	if lost != nil {
		out.complete(lost)
		return
	}
	binary.LittleEndian.PutUint64(payload[:], serial)
	l.send(e.Dest(), transports.Header(e), payload[:])

	// A rank that ends withdraws its sends at once. The peer ignores a withdrawal that has come first.
	l.mu.Lock()
	var withdrawn error
	if l.unanswered[serial] != nil {
		withdrawn = out.withdrawn
	}
	l.mu.Unlock()
	if withdrawn != nil {
		l.sendWithdrawal(e.Dest(), serial, withdrawn)
	}
}

func (l *Link) sendWithdrawal(rank int, serial uint64, cause error) {
	l.send(rank, transports.Header{serial, failureWord(cause), 0, uint64(withdrawal)}, nil)
}

// Withdraw asks the peer to refuse an RTS, which then ends with cause unless
// it has matched.
func (l *Link) Withdraw(send *Request, cause error) {
	l.mu.Lock()
	out := l.unanswered[send.serial]
	first := out != nil && out.send == send && out.withdrawn == nil // the serial may be of an earlier use
	if first {
		out.withdrawn = cause
	}
	l.mu.Unlock()
	if first {
		l.sendWithdrawal(send.Envelope.Dest(), send.serial, cause)
	}
}

// answered returns the RTS that the peer has answered, or nil.
func (l *Link) answered(serial uint64) *outgoing {
	l.mu.Lock()
	defer l.mu.Unlock()
	out := l.unanswered[serial]
	if out != nil {
		delete(l.unanswered, serial)
		l.countUnawaited(out, -1)
	}
	return out
}

func (l *Link) countUnawaited(out *outgoing, change int) {
	if !out.awaited {
		l.unawaited += change
	}
}

// Await says that a send has become Awaited. The peer is told if that now holds for every RTS that it has yet to answer.
func (l *Link) Await(send *Request) {
	reader, can := l.Route.First[0].Endpoint.(extension.AsyncReader)
	if !can {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if out := l.unanswered[send.serial]; out != nil && out.send == send {
		l.countUnawaited(out, -1)
		out.awaited = true
	}
	if l.unawaited == 0 {
		reader.SetAwaited(l.serial)
	}
}

func (l *Link) receiveFIN(serial uint64, err error) error {
	out := l.answered(serial)
	if out == nil {
		return ErrFrame
	}
	if p, _ := err.(*fault.Portable); p != nil && p.Text == ErrWithdrawn.Error() && out.withdrawn != nil { //nolint:errorlint // as readError made it
		err = out.withdrawn
	}
	out.complete(err)
	return nil
}

// receiveRejection is receiveFIN for an RTS refused because of a failed rank.
// The sender must not see the error before it can acknowledge the failure. Until
// then the RTS stays open, so that the loss of the peer still ends it.
func (l *Link) receiveRejection(serial uint64, rank int, err error) error {
	if err == nil {
		return ErrFrame
	}
	l.host.AfterFailure(rank, func() { _ = l.receiveFIN(serial, err) })
	return nil
}

// receiveCTS streams a message. The grain is that of the receiver's buffer, or 0 if that is contiguous.
func (l *Link) receiveCTS(serial, handle, size uint64, grain int) error {
	out := l.answered(serial)
	if out == nil {
		return ErrFrame
	}
	if size == 0 || size > uint64(out.send.room) {
		out.complete(l.lose(ErrFrame))
		return ErrFrame
	}
	message := out.send.data().Segment(0, int(size))
	out.failed.Store(nil)
	l.begun.Add(1)
	out.streams.Store(1)
	if message.Map == nil && grain == 0 {
		out.stream(handle, message.Bytes[:size])
	} else {
		out.streamPacked(handle, message, min(message.Grain(), cmp.Or(grain, typemap.MaxGrain)), l.Route.rails(message.Len))
	}
	out.streamed(nil)
	return nil
}

// stream gives each rail its stripe of buf.
func (out *outgoing) stream(handle uint64, buf []byte) {
	for s := range out.link.Route.Stripes(len(buf)) {
		out.streams.Add(1)
		s.Endpoint.Stream(dataHeader(handle, s.From), buf[s.From:s.To], out.done)
	}
}

func dataHeader(handle uint64, offset int) transports.Header {
	return transports.Header{handle, uint64(offset), 0, uint64(data)}
}

// fail records why a stream has failed, if it has.
func (out *outgoing) fail(err error) {
	if err != nil {
		out.failed.Store(new(out.link.lose(err)))
	}
}

func (out *outgoing) streamed(err error) {
	l := out.link
	out.fail(err)
	if out.streams.Add(-1) > 0 {
		return
	}
	if loss := out.failed.Load(); loss != nil {
		err = *loss
	}
	out.complete(err)
	l.ended.Add(1)
}

func (out *outgoing) complete(err error) {
	send := out.send
	out.pinner.Unpin()
	out.link.sending.Add(-1)
	out.link, out.send = nil, nil
	outgoings.Put(out)
	send.Complete(err)
}
