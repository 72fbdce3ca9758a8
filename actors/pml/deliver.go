package pml

import (
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/typemap"
)

// describe gives a receive or a probe the envelope and the size of the message that it has matched.
func (m *Matcher) describe(r *Request, msg *Message) {
	r.Got = msg.Envelope
	if msg.Send != nil {
		r.Size, r.Count = msg.Send.room, min(msg.Send.Count, msg.Send.room)
	} else {
		r.Size, r.Count = msg.data().Size(), msg.Envelope.Count()
	}
	if m.Simulation != nil {
		m.Simulation.Matched(m.rank, r)
	}
}

// mismatch returns the error that the described receive r will end with.
func mismatch(r *Request) error {
	differs := r.Envelope.Signature() ^ r.Got.Signature()
	switch {
	case r.Envelope.Context().IsCollective():
		if differs != 0 || r.Mode != Allocate && r.Size != r.room {
			return fault.ErrMismatch
		}
	case r.Size > 0 && differs&datatype.Layout != 0:
		return fault.ErrType
	case r.Mode != Allocate && r.Size > r.room:
		return fault.ErrTruncate
	}
	return nil
}

// deliver gives msg to the receive r that it has matched.
func (m *Matcher) deliver(r *Request, msg *Message) {
	m.describe(r, msg)
	err, send, data := mismatch(r), msg.Send, msg.data()
	local := send != nil && send.remote == nil
	if local {
		data = send.data()
	}
	size := min(r.Size, r.room)
	switch {
	case err != nil && err != fault.ErrTruncate: //nolint:errorlint // mismatch wraps nothing
		size = 0
	case r.Mode == Allocate:
		r.Buf, size = make([]byte, r.Size), r.Size
	case r.Mode == Borrow && local:
		r.Buf, r.peer, send, size = data.Bytes, send, nil, 0
	}
	if send != nil && (size > grainOf(r, send)/inlineShare || size > 0 && !local) {
		m.pool.discard(msg)
		m.Loans.Add(r)
		m.Transfers.add(r, send, size, err)
		m.onTransfer()
		return
	}
	typemap.Copy(r.data(), data, 0, size)
	m.pool.discard(msg)
	if send != nil {
		send.finishSend(nil)
	}
	r.Complete(err)
}

func (msg *Message) data() typemap.Buffer { return typemap.Buffer{Bytes: msg.Payload, Map: msg.Map} }
