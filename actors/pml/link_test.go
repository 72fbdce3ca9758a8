package pml

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

const testWindow = 16 << 10

// An end is a process of one rank, number 0, whose frames wait on wires until a
// test lets them through.
type end struct {
	*fixture
	link      *Link
	wires     []*wire
	cause     error
	firstRank int      // as it tells its link
	control   [][]byte // each followed by its channel
}

func (*end) Runs(rank int) bool                      { return rank == 0 }
func (e *end) FirstRank() int                        { return e.firstRank }
func (e *end) RTS(_ int, send *Request)              { e.Arrive(&Message{Envelope: send.Envelope, Send: send}) }
func (e *end) Withdraw(_ int, send *Request)         { e.Matcher.Withdraw(send, ErrWithdrawn) }
func (e *end) Revoke(_ int, id Context, cause error) { e.Matcher.Revoke(id, cause) }
func (e *end) Control(_ int, channel uint8, body []byte) {
	e.control = append(e.control, append(body, channel))
}

func (*end) AfterFailure(_ int, then func()) { then() }

func (e *end) Lose(loss *fault.Lost) error {
	e.cause = loss
	return fault.ErrAborted
}

func (e *end) take(h transports.Header, payload []byte) error {
	defer e.settle()
	m := Message{Envelope: Envelope(h), Payload: payload}
	if m.Envelope.Kind() != Eager {
		return e.link.Receive(h, payload)
	}
	e.link.Adopt(&m.Envelope)
	e.Arrive(&m)
	e.link.Arrived(len(payload))
	return nil
}

type wire struct {
	to       *end
	queue    []func() error
	streamed int
	awaited  uint64 // as the sender has set it
}

func (w *wire) Send(h transports.Header, payload []byte) error {
	payload = bytes.Clone(payload)
	w.queue = append(w.queue, func() error { return w.to.take(h, payload) })
	return nil
}

func (w *wire) Stream(h transports.Header, payload []byte, done func(error)) {
	w.streamed += len(payload)
	w.queue = append(w.queue, func() error {
		dst, err := w.to.link.Place(h, len(payload))
		if err == nil {
			w.to.link.Placed(h, copy(dst, payload), nil)
		}
		done(err)
		return err
	})
}

func (w *wire) step(t require.TestingT) {
	next := w.queue[0]
	w.queue = w.queue[1:]
	require.NoError(t, next())
}

// linked returns two ends with rails of weight 25 and 75 each way.
func linked() (a, b *end) {
	a, b = &end{fixture: new(fixture)}, &end{fixture: new(fixture)}
	for e, peer := range map[*end]*end{a: b, b: a} {
		e.link, e.wires = NewLink(1, e, testWindow), []*wire{{to: peer}, {to: peer}}
		e.Init(0, NewPool(0, 0, func(int) *Link { return e.link }), new(Dropped), func() {})
		rails := []Rail{{Endpoint: e.wires[0], Weight: 25}, {Endpoint: e.wires[1], Weight: 75}}
		e.link.Connect(Route{First: rails[:1], All: rails, EagerLimit: 4096}, 4096, "rank 1 on far")
	}
	return a, b
}

func busy(ends ...*end) (wires []*wire) {
	for _, e := range ends {
		for _, w := range e.wires {
			if len(w.queue) > 0 {
				wires = append(wires, w)
			}
		}
	}
	return wires
}

func flush(t require.TestingT, ends ...*end) {
	for wires := busy(ends...); wires != nil; wires = busy(ends...) {
		wires[0].step(t)
	}
}

// send is eager if it can be.
func (e *end) send(payload []byte) *Request {
	r := new(Request)
	r.Prepare(Send, payload)
	r.Envelope.Set(World, 0, 0, 0)
	r.Envelope.Address(Eager, 0, len(payload))
	if len(payload) <= e.link.eagerLimit {
		if sent, err := e.link.SendEager(&r.Envelope, typemap.Contiguous(payload), false); sent {
			r.Complete(err)
			return r
		}
	}
	r.Envelope.Address(RTS, 0, 0)
	e.link.SendRTS(r)
	return r
}

// However the frames on four wires interleave with sends, cancellations and
// receives, the sends that succeed arrive, whole and in order, and no other.
func TestLinkDeliversExactlyTheSendsThatSucceed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const longest = 2 * minStriped
		a, b := linked()
		var sends, receives []*Request
		receive := func(*rapid.T) { receives = append(receives, b.receive(Receive, World, 0, 0, longest)) }
		t.Repeat(map[string]func(*rapid.T){
			"receive": receive,
			"send": func(t *rapid.T) {
				size := rapid.SampledFrom([]int{0, 8, 4096, 4097, longest}).Draw(t, "size")
				sends = append(sends, a.send(bytes.Repeat([]byte{byte(len(sends) + 1)}, size)))
			},
			"cancel": func(t *rapid.T) {
				if i := rapid.IntRange(-1, len(sends)-1).Draw(t, "send"); i >= 0 && !sends[i].Done() {
					a.link.Withdraw(sends[i], context.DeadlineExceeded)
				}
			},
			"step": func(t *rapid.T) {
				if wires := busy(a, b); wires != nil {
					wires[rapid.IntRange(0, len(wires)-1).Draw(t, "wire")].step(t)
				}
			},
			"": func(t *rapid.T) { require.LessOrEqual(t, b.link.credits.held.Load(), int64(testWindow)) },
		})
		for range sends {
			receive(t)
		}
		flush(t, a, b)

		for _, send := range sends {
			require.True(t, send.Done())
			if send.Err != nil {
				require.Equal(t, context.DeadlineExceeded, send.Err)
				continue
			}
			require.True(t, receives[0].Done())
			require.True(t, bytes.Equal(send.Buf, receives[0].Buf[:receives[0].Size]))
			receives = receives[1:]
		}
		require.False(t, len(receives) > 0 && receives[0].Done(), "a withdrawn send arrived")
		require.Zero(t, len(a.link.unanswered)+len(b.link.unmatched)+len(b.link.cleared))
		require.True(t, a.send(make([]byte, 4096)).Done(), "the credits have come back")
	})
}

// A preempted wire runs something once, between the call of a Send and its effect.
type preempted struct {
	*wire
	meanwhile func()
}

func (w *preempted) Send(h transports.Header, payload []byte) error {
	if meanwhile := w.meanwhile; meanwhile != nil {
		w.meanwhile = nil
		meanwhile()
	}
	return w.wire.Send(h, payload)
}

func TestAWithdrawalThatOvertakesItsRTSStillEndsIt(t *testing.T) {
	a, b := linked()
	send := new(Request)
	send.Prepare(Send, make([]byte, 8))
	send.Envelope.Address(RTS, 0, 0)
	a.link.Route.First[0].Endpoint = &preempted{a.wires[0], func() { a.link.Withdraw(send, context.Canceled) }}
	a.link.SendRTS(send)
	flush(t, a, b)
	require.True(t, send.Done())
	require.ErrorIs(t, send.Err, context.Canceled)
}

func TestLargeMessageIsStripedByWeight(t *testing.T) {
	a, b := linked()
	const size = 100 * transports.MaxStream / 32
	send, recv := a.send(make([]byte, size)), b.receive(Receive, World, 0, 0, size)
	flush(t, a, b)
	require.True(t, send.Done() && recv.Done())
	require.Equal(t, [2]int{size / 4, 3 * size / 4}, [2]int{a.wires[0].streamed, a.wires[1].streamed})
}

func TestLostLinkWaitsOnlyForPiecesBeingPlaced(t *testing.T) {
	a, b := linked()
	a.send(make([]byte, 5000))
	unanswered, recv := b.send(make([]byte, 5000)), b.receive(Receive, World, 0, 0, 5000)
	a.wires[0].step(t)
	h := transports.Header{b.link.serial, 0, 0, uint64(data)}
	_, err := b.link.Place(h, 100)
	require.NoError(t, err)

	b.link.Lost(errors.New("silence"))
	require.EqualError(t, b.cause, "lost rank 1 on far: silence")
	require.ErrorIs(t, unanswered.Err, fault.ErrAborted)
	require.ErrorIs(t, b.send(make([]byte, 5000)).Err, fault.ErrAborted)
	require.False(t, recv.Done(), "the transport may still write to its buffer")
	b.link.Placed(h, 100, nil)
	require.ErrorIs(t, recv.Err, fault.ErrAborted)
}

// A link with an RTS and a pull outstanding survives any frame, and gives no
// place outside the receive's buffer.
func FuzzLink(f *testing.F) {
	for kind := range relayed + 1 {
		for serial := range uint64(3) {
			f.Add(serial, uint64(1), uint64(10), uint64(kind), binary.LittleEndian.AppendUint64(make([]byte, 24), 1))
		}
	}
	f.Fuzz(func(t *testing.T, w0, w1, w2, w3 uint64, payload []byte) {
		a, b := linked()
		a.send(make([]byte, 5000))
		b.send(make([]byte, 5000))
		recv := b.receive(Receive, World, AnySource, AnyTag, 5001)
		b.receive(Receive, World, AnySource, AnyTag, 10)
		a.wires[0].step(t)

		h := transports.Header{w0, w1, w2, w3}
		if err := b.take(h, payload); err != nil {
			require.ErrorIs(t, err, ErrFrame)
		}
		if dst, err := b.link.Place(h, len(payload)); err == nil {
			copy(dst, bytes.Repeat([]byte{1}, len(payload)))
			b.link.Placed(h, len(payload), nil)
		}
		require.Zero(t, recv.Buf[5000])
	})
}

func TestCreditsTakeTheRailOfTheFirstRank(t *testing.T) {
	_, b := linked()
	b.link.Route.First, b.firstRank = b.link.Route.All, 3
	b.link.Arrived(testWindow / creditsPerWindow)
	require.Empty(t, b.wires[0].queue)
	require.Len(t, b.wires[1].queue, 1)
}

func TestControlMessagesArriveWholeAndAfterEveryRail(t *testing.T) {
	a, b := linked()
	long := bytes.Repeat([]byte("0123456789"), 1000)
	a.link.SendControl(1, long)
	a.link.SendControl(2, []byte{0})
	flush(t, a, b)
	require.Equal(t, [][]byte{append(long, 1), {0, 2}}, b.control)

	a.link.Route.First, b.control = a.link.Route.All, nil
	for _, early := range []int{0, 1} {
		a.link.SendControl(3, []byte{0})
		a.link.SendControl(4, []byte{0})
		a.wires[early].step(t)
		a.wires[early].step(t)
		require.Empty(t, b.control)
		flush(t, a, b)
		require.Equal(t, [][]byte{{0, 3}, {0, 4}}, b.control)
		b.control = nil
	}
}

func inBalance(a, b *end) bool {
	begunA, endedA := a.link.Balance()
	begunB, endedB := b.link.Balance()
	return begunA+begunB == endedA+endedB
}

func TestAnAnswerFromBeforeConnectIsCountedOnce(t *testing.T) {
	a, b := linked()
	b.link.connected.Store(false)
	send := a.send(make([]byte, 5000))
	a.link.Withdraw(send, context.Canceled)
	flush(t, a, b)
	require.False(t, send.Done())

	b.link.Connect(b.link.Route, 4096, "rank 0 on near")
	flush(t, a, b)
	require.Equal(t, context.Canceled, send.Err)
	require.True(t, inBalance(a, b))
}

func TestALinkIsInBalanceOnlyAtRest(t *testing.T) {
	a, b := linked()
	for _, size := range []int{0, 100, 1 << 20} {
		var recv Request
		recv.Prepare(Receive, make([]byte, size))
		b.Post(&recv)
		send := a.send(make([]byte, size))
		for !send.Done() || !recv.Done() {
			require.False(t, inBalance(a, b))
			busy(a, b)[0].step(t)
		}
		require.True(t, inBalance(a, b))
	}
}

// A readingWire can read the peer's memory, as RDMA can. It copies nothing.
type readingWire struct {
	*wire
	reads int
}

func (*readingWire) ReadsMemory() bool { return true }

func (w *readingWire) ReadMemory([]byte, uint64) error {
	w.reads++
	return nil
}

// A copyingWire takes a core for that, as shm does.
type copyingWire struct{ *readingWire }

func (w copyingWire) StartRead(dst []byte, address uint64, done func(error)) {
	done(w.ReadMemory(dst, address))
}

func (w copyingWire) SetAwaited(serial uint64) { w.awaited = serial }
func (w copyingWire) Awaited() uint64          { return w.to.wires[0].awaited }

func TestAReadThatTakesACoreIsNotUsedWhileBothEndsSend(t *testing.T) {
	const size = 8 << 10
	for name, c := range map[string]struct {
		takesCore, duplex, receiverSends bool
		reads                            int
	}{
		"one way":                       {takesCore: true, reads: 1},
		"the receiver sends too":        {takesCore: true, receiverSends: true},
		"the sender receives too":       {takesCore: true, duplex: true},
		"both send, and a device reads": {duplex: true, receiverSends: true, reads: 1},
	} {
		a, b := linked()
		var reader *readingWire // b's, in the end
		for _, e := range []*end{a, b} {
			reader = &readingWire{wire: e.wires[0]}
			e.link.Route.First[0].Endpoint = reader
			if c.takesCore {
				e.link.Route.First[0].Endpoint = copyingWire{reader}
			}
		}
		if c.receiverSends {
			b.send(make([]byte, size))
		}
		send := new(Request)
		send.Prepare(Send, make([]byte, size))
		send.Duplex = c.duplex
		send.Envelope.Address(RTS, 0, 0)
		a.link.SendRTS(send)
		recv := b.receive(Receive, World, 0, 0, size)
		flush(t, a, b)
		require.True(t, send.Done() && recv.Done(), name)
		require.Equal(t, c.reads, reader.reads, name)
		require.Equal(t, (1-c.reads)*size, a.wires[0].streamed, name)
		b.link.Lost(ErrFrame) // which ends its send
		require.Zero(t, a.link.sending.Load()+b.link.sending.Load(), name)
	}
}
