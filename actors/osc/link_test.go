package osc

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/transports"
)

const windowID pml.Context = 4

const partLen = 4

// A fixture is process 0 of two, with a window of one rank in each. It keeps what it sends.
type fixture struct {
	pml.Host
	transports.Endpoint
	engine *Engine
	link   *Link
	window *Window
	own    []int64
	sent   []frame
	dead   bool // process 1 is
}

func newFixture(credit int64) *fixture {
	f := &fixture{own: make([]int64, partLen)}
	wire, rails := pml.NewLink(1, f, 0), []pml.Rail{{Endpoint: f}}
	wire.Connect(pml.Route{First: rails, All: rails, EagerLimit: transports.MinEagerLimit}, 0, "the peer")
	f.engine = NewEngine(f, 0, []*pml.Link{nil, wire}, credit)
	f.engine.Connect([]int32{0, 1})
	f.link, f.window = f.engine.Link(1), f.engine.NewWindow(windowID, ranks.First(2), datatype.For[int64]())
	f.window.SetOwn(0, memory.Bytes(f.own), partLen)
	f.window.Parts[1].Len = partLen
	f.engine.Serve(f.window)
	return f
}

func (f *fixture) Send(h transports.Header, _ []byte) error {
	f.sent = append(f.sent, parseFrame(h))
	return nil
}

func (*fixture) AfterFailure(_ int, then func()) { then() }
func (f *fixture) IsDead(int) bool               { return f.dead }
func (*fixture) IsAborted() bool                 { return false }
func (f *fixture) BackOff(int)                   { f.dead = true }

func (f *fixture) receive(fr frame, payload []byte) error {
	return f.link.Receive(fr.header(), payload)
}

func (f *fixture) takeSent() []frame {
	sent := f.sent
	f.sent = nil
	return sent
}

func size(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }

func TestTheTargetChecksEveryAccessAgain(t *testing.T) {
	sum, word := NewOp(kernels.Sum, reflect.Int64), slices.Repeat([]byte{1}, 8)
	for name, test := range map[string]struct {
		frame
		payload []byte
	}{
		"put past the end":         {frame{typ: putFrame, value: 25}, word},
		"put that wraps":           {frame{typ: putFrame, value: 1<<64 - 4}, word},
		"put to another process":   {frame{typ: putFrame, rank: 1}, word},
		"put to no member":         {frame{typ: putFrame, rank: 2}, word},
		"get past the end":         {frame{typ: getFrame, value: 8}, size(25)},
		"get that wraps":           {frame{typ: getFrame, value: 8}, size(1<<64 - 8)},
		"get without a size":       {frame{typ: getFrame}, nil},
		"accumulate past the end":  {frame{typ: accumulateFrame, op: sum, value: 32}, word},
		"accumulate astride":       {frame{typ: accumulateFrame, op: sum, value: 4}, word},
		"accumulate of a fraction": {frame{typ: accumulateFrame, op: sum}, word[:4]},
		"accumulate by a swap":     {frame{typ: accumulateFrame, op: NewOp(Replace, 0)}, word},
		"fetch past the end":       {frame{typ: fetchFrame, op: sum, value: 32}, slices.Repeat(word, 2)},
		"fetch with one operand":   {frame{typ: fetchFrame, op: sum}, word},
		"fetch by no operator":     {frame{typ: fetchFrame, op: NewOp(kernels.And, reflect.Int64)}, slices.Repeat(word, 2)},
		"lock for no rank":         {frame{typ: lockFrame, value: 2}, nil},
		"data for no transfer":     {frame{typ: dataFrame, serial: 1}, word},
		"stored for no transfer":   {frame{typ: storedFrame, serial: 1}, nil},
		"no type":                  {frame{typ: lockedFrame + 1}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(maxCredit)
			test.window = windowID
			require.ErrorIs(t, f.receive(test.frame, test.payload), pml.ErrFrame)
			if test.typ == putFrame {
				_, err := f.link.Place(test.header(), len(test.payload))
				require.ErrorIs(t, err, pml.ErrFrame)
			}
			require.Equal(t, make([]int64, partLen), f.own)
			require.Empty(t, f.sent)
		})
	}
}

func FuzzLink(f *testing.F) {
	for typ := range lockedFrame + 1 {
		h := (&frame{typ: typ, op: NewOp(kernels.Sum, reflect.Int64)}).header()
		f.Add(uint64(8), uint64(1), h[3], size(8))
	}
	f.Fuzz(func(t *testing.T, value, serial, last uint64, payload []byte) {
		fix, dst := newFixture(maxCredit), make([]byte, 9)
		fix.window.Remote(1, 0).Get(dst[:8], new(pml.Request))
		if err := fix.link.Receive(transports.Header{uint64(windowID), value, serial, last}, payload); err != nil {
			require.ErrorIs(t, err, pml.ErrFrame)
		}
		require.Zero(t, dst[8])
	})
}

func TestAReleasedWindowIsNotTouched(t *testing.T) {
	f := newFixture(maxCredit)
	f.window.Release()
	require.NoError(t, f.receive(frame{typ: putFrame, window: windowID, serial: cost(8)}, size(7)))
	require.NoError(t, f.receive(frame{typ: getFrame, window: windowID, serial: 5}, size(8)))
	require.Equal(t, []frame{{typ: flushedFrame, serial: cost(8)}, {typ: refusedFrame, serial: 5}}, f.sent)
	require.Zero(t, f.own[0])
}

func TestAFlushAfterOneWriteSendsNothing(t *testing.T) {
	f := newFixture(maxCredit)
	for writes, frames := range []int{0, 1, 3} {
		for range writes {
			sent, err := f.window.Remote(1, 0).TryPut(size(7))
			require.True(t, sent, err)
		}
		var flush pml.Request
		f.window.Flush(1, &flush)
		sent := f.takeSent()
		require.Len(t, sent, frames)
		for _, asking := range sent {
			if asking.serial > 0 {
				require.False(t, flush.Done())
				require.NoError(t, f.receive(frame{typ: flushedFrame, serial: asking.serial}, nil))
			}
		}
		require.True(t, flush.Done() && f.window.IsFlushed(1))
	}
}

// Another goroutine's write has been counted before the flush, and is sent after it.
func TestTheTargetConfirmsACountOnlyOnceItHasIt(t *testing.T) {
	f := newFixture(maxCredit)
	require.NoError(t, f.receive(frame{typ: flushFrame, serial: cost(8)}, nil))
	require.Empty(t, f.sent)
	require.NoError(t, f.receive(frame{typ: putFrame, window: windowID}, size(7)))
	require.Equal(t, []frame{{typ: flushedFrame, serial: cost(8)}}, f.sent)
}

func TestWritesStopWithoutCreditAndGoOnWithoutAFlush(t *testing.T) {
	f := newFixture(3 * int64(cost(8)))
	put := func() bool {
		sent, err := f.window.Remote(1, 0).TryPut(size(7))
		require.NoError(t, err)
		return sent
	}
	require.Equal(t, []bool{true, true, true, false}, []bool{put(), put(), put(), put()})
	f.sent = nil
	require.NoError(t, f.receive(frame{typ: flushedFrame, serial: cost(8)}, nil))
	require.Equal(t, []frame{{typ: flushFrame, serial: 3 * cost(8)}}, f.sent)
	require.Equal(t, []bool{true, false}, []bool{put(), put()})
}

func TestALossEndsATransferOnlyOnceTheTransportHasLetGo(t *testing.T) {
	f, loss := newFixture(maxCredit), errors.New("lost")
	var get, flush pml.Request
	f.window.Remote(1, 0).Get(make([]byte, 16), &get)
	f.window.Flush(1, &flush)
	data := (&frame{typ: dataFrame, serial: f.sent[0].serial}).header()
	_, err := f.link.Place(data, 8)
	require.NoError(t, err)
	f.link.Lose(loss)
	require.False(t, get.Done() || flush.Done())
	f.link.Placed(data, 8, nil)
	require.Equal(t, []error{loss, loss}, []error{get.Err, flush.Err})
	require.False(t, f.window.IsFlushed(1))
}

func TestALostProcessLosesItsLocks(t *testing.T) {
	f := newFixture(maxCredit)
	require.NoError(t, f.receive(frame{typ: lockFrame, window: windowID, value: 1, serial: 1, flag: true}, nil))
	var first, second pml.Request
	m := f.window.Join(0)
	ticket := m.Lock(0, true, &first)
	require.Equal(t, []HeldLock{{windowID, 0, []int{1}, true}}, f.engine.HeldLocks())
	f.link.Lose(errors.New("lost"))
	require.ErrorIs(t, first.Err, fault.ErrProcFailed)
	m.Unlock(ticket)
	m.Lock(0, true, &second)
	require.True(t, second.Done() && second.Err == nil)
}

func TestAnUpdateThatADeadProcessHasLeftHalfDoneIsUndone(t *testing.T) {
	type element = [40]int64
	f := newFixture(maxCredit)
	w := f.engine.NewWindow(windowID, ranks.First(2), datatype.For[element]())
	w.Parts[1].Len = 2
	w.Map(1, memory.Bytes(make([]int64, w.Footprint(1)/8)))
	p, before := &w.Parts[1], element{0: 1, 39: 1}
	elements := memory.Elements[element](p.Bytes)
	elements[1] = before

	_, err := w.beginUpdate(p, w.ElementSize, w.ElementSize)
	require.NoError(t, err)
	p.guard.holder.Store(2)
	elements[1][0] = 2

	var old element
	v := element{3}
	_, err = w.Fetch(p, 0, NewOp(Replace, 0), memory.Of(&v), memory.Of(&v), memory.Of(&old))
	require.NoError(t, err)
	require.True(t, f.dead)
	require.Equal(t, []element{v, before}, elements)
}

// Neither claim of the lost process has been granted exclusively, whichever is looked at first.
func TestALostProcessThatOnlyWaitedToWriteHasDamagedNothing(t *testing.T) {
	for range 20 {
		f := newFixture(maxCredit)
		require.NoError(t, f.receive(frame{typ: lockFrame, window: windowID, value: 1, serial: 1}, nil))
		require.NoError(t, f.receive(frame{typ: lockFrame, window: windowID, value: 1, serial: 2, flag: true}, nil))
		f.link.Lose(errors.New("lost"))
		var req pml.Request
		f.window.Join(0).Lock(0, true, &req)
		require.True(t, req.Done() && req.Err == nil)
	}
}

func TestARefusalCountsOnlyIfItsClaimantHasSeenIt(t *testing.T) {
	f := newFixture(maxCredit)
	m := f.window.Join(0)
	m.Lock(0, true, new(pml.Request))
	m.Leave(nil, true)
	for serial, step := range []struct {
		failed uint64
		reason leaveReason
	}{{1, withdrawn}, {1, unlocked}, {0, unlocked}} {
		require.NoError(t, f.receive(frame{typ: lockFrame, window: windowID, value: 1, serial: uint64(serial)}, nil))
		require.Equal(t, step.failed, f.takeSent()[0].value)
		require.NoError(t, f.receive(frame{typ: unlockFrame, serial: uint64(serial), value: uint64(step.reason)}, nil))
	}
}

func TestGetsAskForStreamsWithoutCredit(t *testing.T) {
	f := newFixture(int64(cost(8)))
	get := func() (streamed bool) {
		f.window.Remote(1, 0).Get(make([]byte, 8), new(pml.Request))
		return f.takeSent()[0].flag
	}
	require.Equal(t, []bool{false, true}, []bool{get(), get()})
	require.NoError(t, f.receive(frame{typ: dataFrame, serial: 1}, size(7)))
	require.False(t, get())
}
