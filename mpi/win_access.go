package mpi

import (
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// Put writes src to the part of a rank, from an offset on. It returns when src may be reused, which
// can be before the write has taken effect. An access outside the part is [ErrCount].
func (w *Win[T]) Put(src []T, rank, offset int) error {
	if win := w.open(); win != nil {
		if dst := win.Plain(w.ctx, rank, offset, len(src)); dst != nil {
			copy(dst, memory.Bytes(src))
			return nil
		}
	}
	_, err := w.access(&callPut, typemap.Contiguous(memory.Bytes(src)), len(src), rank, offset)
	return err
}

// Get reads dst from the part of a rank, from an offset on. It returns with the data.
func (w *Win[T]) Get(dst []T, rank, offset int) error {
	if win := w.open(); win != nil {
		if src := win.Plain(w.ctx, rank, offset, len(dst)); src != nil {
			copy(memory.Bytes(dst), src)
			return nil
		}
	}
	_, err := w.access(&callGet, typemap.Contiguous(memory.Bytes(dst)), len(dst), rank, offset)
	return err
}

// Iput starts a [Win.Put]. The caller must not change src until it completes. It cannot be cancelled.
func (w *Win[T]) Iput(src []T, rank, offset int) Request {
	req, _ := w.access(&callIput, typemap.Contiguous(memory.Bytes(src)), len(src), rank, offset)
	return req
}

// Iget starts a [Win.Get]. The caller must not use dst until it completes. It cannot be cancelled.
func (w *Win[T]) Iget(dst []T, rank, offset int) Request {
	req, _ := w.access(&callIget, typemap.Contiguous(memory.Bytes(dst)), len(dst), rank, offset)
	return req
}

// PutView is [Win.Put] for the elements of a view, in its order. In the window they lie side by side.
func (w *Win[T]) PutView(src View[T], rank, offset int) error {
	s := src.selected()
	if s.err != nil {
		return w.wrap(callPutView.Name, s.err)
	}
	_, err := w.access(&callPutView, s.data, s.length, rank, offset)
	return err
}

// GetView is [Win.Get] into the elements of a view, in its order. A view that has some element twice gives [ErrBuffer].
func (w *Win[T]) GetView(dst View[T], rank, offset int) error {
	s := dst.selected()
	if err := s.checkWritable(); err != nil {
		return w.wrap(callGetView.Name, err)
	}
	_, err := w.access(&callGetView, s.data, s.length, rank, offset)
	return err
}

var (
	callPut     = comm.AccessCall{Name: "Put"}
	callIput    = comm.AccessCall{Name: "Iput", Nonblocking: true}
	callPutView = comm.AccessCall{Name: "PutView"}
	callGet     = comm.AccessCall{Name: "Get", Gets: true}
	callIget    = comm.AccessCall{Name: "Iget", Gets: true, Nonblocking: true}
	callGetView = comm.AccessCall{Name: "GetView", Gets: true}
)

// access returns the result of a blocking call, and the request of any other.
func (w *Win[T]) access(call *comm.AccessCall, data typemap.Buffer, count, rank, offset int) (Request, error) {
	switch win := w.open(); {
	case win != nil:
		req, err := win.Access(w.ctx, &comm.Access{AccessCall: call, Data: data, Count: count, Rank: rank, Offset: offset})
		return Request(req), err
	case call.Nonblocking:
		return w.comm().refuse(call.Name, w.closed()), nil
	}
	return Request{}, w.wrap(call.Name, w.closed())
}
