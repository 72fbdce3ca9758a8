package comm

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// An AccessCall is one of the forms of Put and Get.
type AccessCall struct {
	Name              string
	Gets, Nonblocking bool
}

// An Access is the arguments of one. Only a blocking call's data may have a map.
type Access struct {
	*AccessCall
	Data                typemap.Buffer
	Count, Rank, Offset int // in elements
}

// MaxPlain is the most bytes that a Put or a Get copies by itself, after PlainPart.
const MaxPlain = 16 << 10

// Access returns the result of a blocking Put or Get, and the request of any other.
func (w *Win) Access(ctx context.Context, a *Access) (Request, error) {
	r := w.Comm.owner
	defer r.span(a.Name).End()
	part, err := w.reach(ctx, a.Rank, a.Offset, a.Count)
	var o *observation
	if r.instruments != nil && part != nil {
		o, err = r.observe(a.Name, a.buffersIf(!a.Gets), a.buffersIf(a.Gets))
	}
	if r.instruments != nil && part != nil && a.Gets && !a.Nonblocking {
		defer w.beginRead().end(a.Rank, a.Offset, a.Data.Bytes)
	}
	over := true
	if err == nil && part != nil {
		over, err = w.accessAtOnce(a, part)
	}
	if over && err == nil && r.instruments == nil {
		return Request{rank: r}, nil
	}

	target := a.Rank
	if part == nil {
		target = w.Comm.Rank // as a.Rank may be none
	}
	r.Lock()
	op := w.newOperation(ctx, a.Name, pml.Access, target, a.Data.Bytes)
	op.observation = o
	if over {
		op.Complete(err)
	} else {
		r.Unlock()
		a.start(w.Window.Remote(a.Rank, a.Offset*w.Window.ElementSize), a.Data.Bytes, &op.Request)
		r.Lock()
	}
	if a.Nonblocking {
		return r.request(op), nil
	}
	_, err = r.finish(op)
	return Request{}, err
}

func (a *Access) buffersIf(used bool) []typemap.Buffer {
	if !used {
		return nil
	}
	return []typemap.Buffer{a.Data}
}

func (a *AccessCall) start(at osc.Remote, buf []byte, req *pml.Request) {
	if a.Gets {
		at.Get(buf, req)
	} else {
		at.Put(buf, req)
	}
}

// accessAtOnce does all of an access that needs no request of its own, and reports whether it has.
func (w *Win) accessAtOnce(a *Access, part *osc.Part) (over bool, err error) {
	offset := a.Offset * w.Window.ElementSize
	switch {
	case a.Data.Map != nil && typemap.Overlap(a.Data, typemap.Contiguous(w.addressable(a.Rank, offset, a.Data.Size()))):
		return true, fmt.Errorf("%w: the view shares memory with the elements of the window that the call uses", fault.ErrBuffer)
	case part.IsDirect():
		a.copy(typemap.Contiguous(part.Bytes[offset:][:a.Data.Size()]))
		w.MarkUnflushed()
		return true, nil
	case a.Data.Map != nil:
		return true, w.accessPacked(a, offset)
	case a.Gets:
		return false, nil
	}
	sent, err := w.Window.Remote(a.Rank, offset).TryPut(a.Data.Bytes)
	return sent || err != nil, err
}

// copy makes an access to memory that the caller can address.
func (a *Access) copy(window typemap.Buffer) {
	dst, src, size := window, a.Data, len(window.Bytes)
	if a.Gets {
		dst, src = src, dst
	}
	if a.Data.Map == nil {
		memory.Move(dst.Bytes, src.Bytes)
	} else {
		typemap.Copy(dst, src, 0, size)
	}
}

// maxPacked is the size of the pieces in which a view travels: large beside a round trip, and small beside a core's cache.
const maxPacked = 512 << 10

// accessPacked makes an access to a part that is not direct, one piece after another.
func (w *Win) accessPacked(a *Access, offset int) (err error) {
	s := TakeScratch()
	defer s.Release()
	for from, size := 0, a.Data.Size(); from < size && err == nil; from += maxPacked {
		at, piece, sent := w.Window.Remote(a.Rank, offset+from), s.grow(min(maxPacked, size-from)), false
		if !a.Gets {
			a.Data.Pack(piece, from)
			sent, err = at.TryPut(piece)
		}
		if !sent && err == nil {
			err = w.await(a.Name, a.Rank, piece, func(req *pml.Request) { a.start(at, piece, req) })
		}
		if a.Gets && err == nil {
			a.Data.Unpack(piece, from)
		}
	}
	return err
}

// grow returns size bytes of s.
func (s *Scratch) grow(size int) []byte {
	s.bytes = slices.Grow(s.bytes[:0], size)[:size]
	return s.bytes
}

// await starts an operation on a member, and returns its bare error once it is over.
func (w *Win) await(call string, rank int, buf []byte, start func(*pml.Request)) error {
	r := w.Comm.owner
	r.Lock()
	op := w.newOperation(endless, call, pml.Access, rank, buf)
	r.Unlock()
	start(&op.Request)
	r.Lock()
	r.Await(endless, &op.Request)
	defer r.Unlock()
	return r.takeBare(op)
}

// takeBare is take for an operation that is one step of a call, which names itself in the error.
func (r *rank) takeBare(op *operation) error {
	err := op.Err
	op.Err = nil
	_, _ = r.take(Request{r, op, op.generation.Load()}, "")
	return err
}
