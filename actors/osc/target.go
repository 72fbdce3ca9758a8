package osc

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/race"
)

// A target serves the operations of one other process. It checks each again, and loses the
// link over one that is outside its window. A window can be gone only for a goroutine that has
// outlived its rank or raced with Free; then writes are dropped, and the rest is refused.
// Such an access by RDMA breaks the link instead.
type target struct {
	wire     *pml.Link
	engine   *Engine
	streamed func(error) // loseIfFailed, without allocating

	// These belong to serve, which the rail calls with one frame at a time.
	applied, wanted uint64 // counts of writes; the origin waits for the second, unless that is 0
	old             []byte

	mu     sync.Mutex
	lost   bool
	claims map[uint64]*claim // by serial, from lock until unlock
	spare  *claim
}

func (t *target) answer(f *frame, payload []byte) { t.wire.SendOneSided(f.header(), payload, false) }

// find returns the part that a frame is for. Both results are nil if its window is gone.
func (t *target) find(f *frame) (*Window, *Part, error) {
	w := t.engine.window(f.window)
	switch {
	case w == nil:
		return nil, nil, nil
	case f.rank >= len(w.Parts) || w.Parts[f.rank].lock == nil:
		return nil, nil, pml.ErrFrame
	}
	return w, &w.Parts[f.rank], nil
}

func (t *target) serve(f *frame, payload []byte) error {
	switch f.typ {
	case flushFrame:
		t.confirm(f.serial)
		return nil
	case unlockFrame:
		t.unlock(f)
		return nil
	case putFrame, accumulateFrame, getFrame, fetchFrame, lockFrame:
	default:
		return pml.ErrFrame
	}
	w, part, err := t.find(f)
	switch {
	case err != nil:
		return err
	case f.typ == putFrame || f.typ == accumulateFrame:
		return t.write(w, part, f, payload)
	case f.typ == lockFrame:
		return t.lock(part, f)
	case w == nil:
		t.answer(&frame{typ: refusedFrame, serial: f.serial}, nil)
		return nil
	case f.typ == getFrame:
		return t.get(part, f, payload)
	}
	return t.fetch(w, part, f, payload)
}

// holdsElements reports whether size bytes from the frame's offset are whole elements of a part that can be updated.
func holdsElements(w *Window, part *Part, f *frame, size int) bool {
	return within(part.Bytes, f.value, uint64(size)) != nil && w.ElementSize <= MaxAtomic &&
		int(f.value)%w.ElementSize == 0 && size%w.ElementSize == 0
}

func (t *target) write(w *Window, part *Part, f *frame, payload []byte) (err error) {
	switch {
	case w == nil:
	case f.typ == putFrame && within(part.Bytes, f.value, uint64(len(payload))) != nil:
		copy(part.Bytes[f.value:], payload)
	case f.typ == accumulateFrame && f.op.isOperator() && holdsElements(w, part, f, len(payload)):
		err = w.Accumulate(part, int(f.value), f.op, payload)
	default:
		err = pml.ErrFrame
	}
	if err == nil {
		t.applied += cost(len(payload))
		t.confirm(f.serial)
	}
	return err
}

// confirm answers once a count has been applied. A write may have been counted, and not yet been sent.
func (t *target) confirm(count uint64) {
	t.wanted = max(t.wanted, count)
	if t.wanted > 0 && t.applied >= t.wanted {
		t.wanted = 0
		t.answer(&frame{typ: flushedFrame, serial: t.applied}, nil)
	}
}

// place returns where a streamed put goes.
func (t *target) place(f *frame, size int) ([]byte, error) {
	w, part, err := t.find(f)
	if err != nil {
		return nil, err
	} else if w == nil {
		return make([]byte, size), nil
	}
	if dst := within(part.Bytes, f.value, uint64(size)); dst != nil {
		return dst, nil
	}
	return nil, pml.ErrFrame
}

func (t *target) get(part *Part, f *frame, payload []byte) error {
	var src []byte
	if len(payload) == 8 {
		src = within(part.Bytes, f.value, binary.LittleEndian.Uint64(payload))
	}
	if src == nil {
		return pml.ErrFrame
	}
	if race.Enabled { // it would not see that the transport has read the window before the origin gets the data
		src = slices.Clone(src)
	}
	data := frame{typ: dataFrame, serial: f.serial}
	if !f.flag && len(src) <= sentLimit(t.wire) {
		t.answer(&data, src)
		return nil
	}
	race.Release()
	for s := range t.wire.Route.Stripes(len(src)) {
		data.value = uint64(s.From)
		s.Endpoint.Stream(data.header(), src[s.From:s.To], t.streamed)
	}
	return nil
}

// loseIfFailed is the end of a stream.
func (t *target) loseIfFailed(err error) {
	if err != nil {
		t.wire.Lost(err)
	}
}

func (t *target) fetch(w *Window, part *Part, f *frame, operands []byte) error {
	size := w.ElementSize
	if !holdsElements(w, part, f, size) || !f.op.IsValid() || len(operands) != 2*size {
		return pml.ErrFrame
	}
	t.old = slices.Grow(t.old[:0], size)[:size]
	if _, err := w.Fetch(part, int(f.value), f.op, operands[:size], operands[size:], t.old); err != nil {
		return err
	}
	t.answer(&frame{typ: dataFrame, serial: f.serial}, t.old)
	return nil
}

// lock enters a claim. The part is nil if its window is gone.
func (t *target) lock(part *Part, f *frame) error {
	if part == nil {
		t.answer(&frame{typ: lockedFrame, serial: f.serial, flag: true}, nil)
		return nil
	}
	t.mu.Lock()
	if t.lost || t.claims[f.serial] != nil || f.value >= uint64(len(t.engine.owners)) {
		t.mu.Unlock()
		return pml.ErrFrame
	}
	c := t.spare
	if c == nil {
		c = new(claim)
	}
	if t.claims == nil {
		t.claims = make(map[uint64]*claim)
	}
	*c = claim{lock: part.lock, rank: int(f.value), exclusive: f.flag, replyTo: replyTo{target: t, serial: f.serial}}
	t.claims[f.serial], t.spare = c, nil
	t.mu.Unlock()
	part.lock.enter(c)
	return nil
}

func (t *target) unlock(f *frame) {
	t.mu.Lock()
	c := t.claims[f.serial]
	delete(t.claims, f.serial)
	t.spare = c // which only serve takes
	t.mu.Unlock()
	if c != nil {
		c.lock.leave(c, leaveReason(f.value))
	}
}

func (t *target) lose() {
	t.mu.Lock()
	claims := t.claims
	t.claims, t.lost = nil, true
	t.mu.Unlock()
	for _, c := range claims { // first, or one could be granted as another leaves
		c.lock.withdraw(c)
	}
	for _, c := range claims {
		c.lock.leave(c, failed)
	}
}
