package mpi

import (
	"unsafe"

	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// Put writes src to the part of a rank, from an offset on. It returns when src may be reused, which
// can be before the write has taken effect. An access outside the part is [ErrCount].
func (w *Win[T]) Put(src []T, rank, offset int) error {
	return (*winHandle)(w).put(unsafe.Pointer(unsafe.SliceData(src)), len(src), rank, offset)
}

// Get reads dst from the part of a rank, from an offset on. It returns with the data.
func (w *Win[T]) Get(dst []T, rank, offset int) error {
	return (*winHandle)(w).get(unsafe.Pointer(unsafe.SliceData(dst)), len(dst), rank, offset)
}

// Iput starts a [Win.Put]. The caller must not change src until it completes. It cannot be cancelled.
func (w *Win[T]) Iput(src []T, rank, offset int) Request {
	req, _ := w.handle().access(&comm.Access{AccessCall: &callIput, Data: typemap.Contiguous(memory.Bytes(src)), Count: len(src), Rank: rank, Offset: offset})
	return req
}

// Iget starts a [Win.Get]. The caller must not use dst until it completes. It cannot be cancelled.
func (w *Win[T]) Iget(dst []T, rank, offset int) Request {
	req, _ := w.handle().access(&comm.Access{AccessCall: &callIget, Data: typemap.Contiguous(memory.Bytes(dst)), Count: len(dst), Rank: rank, Offset: offset})
	return req
}

// PutView is [Win.Put] for the elements of a view, in its order. In the window they lie side by side.
func (w *Win[T]) PutView(src View[T], rank, offset int) error {
	s := src.selected()
	if s.err != nil {
		return w.handle().wrap(callPutView.Name, s.err)
	}
	_, err := w.handle().access(&comm.Access{AccessCall: &callPutView, Data: s.data, Count: s.length, Rank: rank, Offset: offset})
	return err
}

// GetView is [Win.Get] into the elements of a view, in its order. A view that has some element twice gives [ErrBuffer].
func (w *Win[T]) GetView(dst View[T], rank, offset int) error {
	s := dst.selected()
	if err := s.checkWritable(); err != nil {
		return w.handle().wrap(callGetView.Name, err)
	}
	_, err := w.handle().access(&comm.Access{AccessCall: &callGetView, Data: s.data, Count: s.length, Rank: rank, Offset: offset})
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
