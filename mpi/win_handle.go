package mpi

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A winHandle is a Win without its type. It may be nil. The work is in its methods, because a
// generic one is compiled in the user's package, where the engine's small functions are not inlined.
type winHandle struct {
	end    *winEnd
	ctx    context.Context // or nil
	size   int             // of an element
	number reflect.Kind    // of an element, for its operators
}

// A winEnd is what a rank's handles on one window share.
type winEnd struct {
	comm *comm.Comm
	win  atomic.Pointer[comm.Win] // nil once it is freed, so that a handle keeps no memory
}

func (w *Win[T]) handle() *winHandle { return (*winHandle)(w) }

func (h *winHandle) exists() bool { return h != nil && h.end != nil }

// open returns nil if the window is nil or freed.
func (h *winHandle) open() *comm.Win {
	if !h.exists() {
		return nil
	}
	return h.end.win.Load()
}

// closed says why open has returned nil.
func (h *winHandle) closed() error {
	if !h.exists() {
		return errNilWin
	}
	return comm.ErrWinFreed
}

var errNilWin = fmt.Errorf("%w: the window is nil", ErrComm)

// comm returns the window's own communicator. It is nil if the window is.
func (h *winHandle) comm() *Comm {
	if !h.exists() {
		return nil
	}
	return &Comm{comm: h.end.comm, ctx: h.ctx}
}

func (h *winHandle) wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	return h.comm().wrap(call, err)
}

// do makes a call unless the window is nil or freed.
func (h *winHandle) do(name string, call func(*comm.Win) error) error {
	win := h.open()
	if win == nil {
		return h.wrap(name, h.closed())
	}
	return h.wrap(name, call(win))
}

// put and get take the address of the elements, so that Put and Get are short enough to be inlined.
func (h *winHandle) put(src unsafe.Pointer, count, rank, offset int) error {
	if win := h.open(); win != nil && (h.ctx == nil && win.IsPlain(rank) || win.CheckPlain(h.ctx, rank)) {
		if p, size := win.PlainPart(rank), count*h.size; p.Holds(offset, count) && uint(size-1) < comm.MaxPlain {
			memory.CopyShort(p.At(offset*h.size), src, size)
			win.MarkUnflushed()
			return nil
		}
	}
	return h.accessAt(&callPut, src, count, rank, offset)
}

func (h *winHandle) get(dst unsafe.Pointer, count, rank, offset int) error {
	if win := h.open(); win != nil && (h.ctx == nil && win.IsPlain(rank) || win.CheckPlain(h.ctx, rank)) {
		if p, size := win.PlainPart(rank), count*h.size; p.Holds(offset, count) && uint(size-1) < comm.MaxPlain {
			memory.CopyShort(dst, p.At(offset*h.size), size)
			return nil
		}
	}
	return h.accessAt(&callGet, dst, count, rank, offset)
}

func (h *winHandle) accessAt(call *comm.AccessCall, at unsafe.Pointer, count, rank, offset int) error {
	data := typemap.Contiguous(unsafe.Slice((*byte)(at), count*h.elementSize()))
	_, err := h.access(&comm.Access{AccessCall: call, Data: data, Count: count, Rank: rank, Offset: offset})
	return err
}

func (h *winHandle) elementSize() int {
	if h == nil {
		return 0
	}
	return h.size
}

// access returns the result of a blocking call, and the request of any other.
func (h *winHandle) access(a *comm.Access) (Request, error) {
	switch win := h.open(); {
	case win != nil:
		req, err := win.Access(h.ctx, a)
		return Request(req), err
	case a.Nonblocking:
		return h.comm().refuse(a.Name, h.closed()), nil
	}
	return Request{}, h.wrap(a.Name, h.closed())
}

func (h *winHandle) flush(rank int) error {
	if win := h.open(); win != nil && (h.ctx == nil && win.IsPlain(rank) || win.CheckPlain(h.ctx, rank)) {
		win.FlushDirect()
		return nil
	}
	return h.checkAndFlush(rank)
}

//go:noinline
func (h *winHandle) checkAndFlush(rank int) error {
	return h.do("Flush", func(win *comm.Win) error { return win.Flush(h.ctx, rank) })
}

// fetchWord makes an update of an element of at most 8 bytes, as osc.Window.FetchWord takes them.
func (h *winHandle) fetchWord(code kernels.Op, want, v uint64, rank, offset int) (uint64, error) {
	if win := h.open(); win != nil && (h.ctx == nil && win.IsPlain(rank) || win.CheckPlain(h.ctx, rank)) {
		if p := win.PlainPart(rank); p.HasWords(h.size) && uint(offset) < uint(p.Len) {
			switch op, element := osc.NewOp(code, h.number), p.At(offset*h.size); {
			case op.AddsIntegers() && h.size == 8 && v != 0:
				return win.Window.AddWord(element, v), nil
			case op.IsValid():
				return win.FetchWord(element, op, want, v), nil
			}
		}
	}
	return h.fetchShort(code, want, v, rank, offset)
}

func (h *winHandle) fetchShort(code kernels.Op, want, v uint64, rank, offset int) (old uint64, err error) {
	size := h.elementSize()
	err = h.fetch(code, memory.Of(&want)[:size], memory.Of(&v)[:size], memory.Of(&old)[:size], rank, offset)
	return old, err
}

func (h *winHandle) fetch(code kernels.Op, want, v, old []byte, rank, offset int) error {
	name := "FetchAndOp"
	switch code {
	case osc.Replace:
		name = "Swap"
	case osc.CompareAndSwap:
		name = "CompareAndSwap"
	}
	return h.do(name, func(win *comm.Win) error {
		return win.Fetch(h.ctx, name, &comm.Fetch{Op: osc.NewOp(code, h.number), Want: want, Value: v, Old: old, Rank: rank, Offset: offset})
	})
}
