package osc

import (
	"encoding/binary"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/transports"
)

// A Remote is a place in a part that is not direct. Its methods never wait, and take at least one
// byte, all of which the part has. A request completes once its operation has taken effect.
type Remote struct {
	window       *Window
	rank, offset int
}

// Remote returns the place at a byte offset of a rank's part.
func (w *Window) Remote(rank, offset int) Remote { return Remote{w, rank, offset} }

// origin is looked up for each operation, because in a simulation it may change while the caller waits.
func (r Remote) origin() *origin { return &r.window.link(r.rank).origin }

func (r Remote) frame(typ frameType, op Op, serial uint64) frame {
	return frame{typ: typ, op: op, rank: r.rank, window: r.window.ID, value: uint64(r.offset), serial: serial}
}

// addresses returns nil unless RDMA reaches the part.
func (r Remote) addresses() []extension.RemoteAddress {
	if r.window.addresses == nil {
		return nil
	}
	return r.window.addresses[r.rank]
}

// MaxWrite returns the most bytes that TryPut sends, and that Accumulate takes.
func (r Remote) MaxWrite() int { return sentLimit(r.origin().wire) }

// TryPut sends a copy of src if that is short and there is the credit for it, and reports whether it has.
func (r Remote) TryPut(src []byte) (sent bool, err error) {
	switch {
	case r.window.origin != nil && r.window.origin.network.Searches() && len(src) <= r.MaxWrite():
		return r.putUnordered(src)
	case r.addresses() == nil && len(src) <= r.MaxWrite():
		f := r.frame(putFrame, Op{}, 0)
		return r.origin().write(&f, src, true)
	case len(src) > transports.MinEagerLimit:
		return false, nil
	}
	t, err := r.origin().beginDetached(src, 0)
	if t != nil {
		r.rdma(t, t.payload, extension.RDMAEndpoint.Write)
	}
	return t != nil, err
}

// Put sends src from where it is.
func (r Remote) Put(src []byte, req *pml.Request) {
	if r.addresses() != nil {
		r.rdma(r.origin().begin(req, nil, 0), src, extension.RDMAEndpoint.Write)
		return
	}
	t := r.origin().begin(req, nil, len(src))
	if t != nil {
		r.stream(t, src)
	}
}

// stream sends the data of a put.
func (r Remote) stream(t *transfer, src []byte) {
	f := r.frame(putFrame, Op{}, t.serial)
	race.Release()
	for s := range t.origin.wire.Route.Stripes(len(src)) {
		f.value = uint64(r.offset + s.From)
		t.use()
		s.Endpoint.Stream(f.header(), src[s.From:s.To], t.done)
	}
	t.release(nil)
}

// Get fills dst.
func (r Remote) Get(dst []byte, req *pml.Request) {
	if r.addresses() != nil {
		r.rdma(r.origin().begin(req, nil, 0), dst, extension.RDMAEndpoint.Read)
	} else if t, copied := r.origin().beginGet(req, dst); t != nil {
		t.payload = binary.LittleEndian.AppendUint64(t.payload[:0], uint64(len(dst)))
		f := r.frame(getFrame, Op{}, t.serial)
		f.flag = !copied
		r.ask(t, &f, t.payload)
	}
}

// Fetch is Window.Fetch. The operands are want and v.
func (r Remote) Fetch(op Op, operands, old []byte, req *pml.Request) {
	if t := r.origin().begin(req, old, len(old)); t != nil {
		f := r.frame(fetchFrame, op, t.serial)
		r.ask(t, &f, operands)
	}
}

func (r Remote) ask(t *transfer, f *frame, payload []byte) {
	t.origin.wire.SendOneSided(f.header(), payload, false)
	t.release(nil)
}

// Accumulate sends a copy of operands, and reports whether it has. If it needs credit, it may not.
func (r Remote) Accumulate(op Op, operands []byte, needsCredit bool) (sent bool, err error) {
	f := r.frame(accumulateFrame, op, 0)
	return r.origin().write(&f, operands, needsCredit)
}

// rdma writes or reads the memory of a transfer, which is nil if the link is lost.
func (r Remote) rdma(t *transfer, memory []byte, post func(extension.RDMAEndpoint, []byte, extension.RemoteAddress, func(error))) {
	if t == nil {
		return
	}
	for s := range t.origin.wire.Route.Stripes(len(memory)) {
		endpoint := s.Endpoint.(extension.RDMAEndpoint)
		address := *addressFor(endpoint, r.addresses())
		address.Address += uint64(r.offset + s.From)
		t.use()
		post(endpoint, memory[s.From:s.To], address, t.done)
	}
	t.release(nil)
}

// IsFlushed reports whether a member's part is direct, or all that this process has sent to that member's has taken effect.
func (w *Window) IsFlushed(rank int) bool {
	if w.origin != nil {
		return w.origin.isFlushed(w.Members.World(rank))
	}
	return w.Parts[rank].IsDirect() || !w.link(rank).origin.unsettled.Load()
}

// StartFlush lets a later Flush to a member, whose part is not direct, end sooner.
func (w *Window) StartFlush(rank int) { w.link(rank).origin.ask() }

// Flush completes req once IsFlushed holds for all so far. Its owner may stop waiting, but must not use it again.
func (w *Window) Flush(rank int, req *pml.Request) { w.link(rank).origin.flush(req) }
