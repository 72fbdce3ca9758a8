package mpiio

import (
	"cmp"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/mpi"
)

// WriteArray writes each rank's block of the array that begins at an offset in bytes. It is a
// collective. The blocks must not overlap. Elements that are in no block are left as they are.
func WriteArray[T any](f *File, block mpi.View[T], offset int64, global, start []int) error {
	e := elementOf[T]()
	r := arrayRequest(e, bridge.View(block), false, offset, global, start)
	_, err := transfer(f, collectives.FileWriteArray, r, func(l *leader) (int64, error) {
		t := l.newTransfer(e)
		if err := checkApart(t); err != nil {
			return 0, err
		}
		return 0, l.write(f.handle, t, e)
	})
	return err
}

// ReadArray fills each rank's block from the array that begins at an offset in bytes. It is a
// collective. The blocks may overlap. One that reaches past the end of the file gives
// io.ErrUnexpectedEOF. After an error the contents of the blocks are undefined.
func ReadArray[T any](f *File, block mpi.View[T], offset int64, global, start []int) error {
	e := elementOf[T]()
	r := arrayRequest(e, bridge.View(block), true, offset, global, start)
	_, err := transfer(f, collectives.FileReadArray, r, func(l *leader) (int64, error) {
		return 0, l.read(f.handle, l.newTransfer(e))
	})
	return err
}

// WriteOrdered writes rank 0's buf at an offset in bytes, rank 1's after it, and so on. It returns
// the offset after the last rank's. It is a collective, in which the lengths may differ.
func WriteOrdered[T any](f *File, buf []T, offset int64) (end int64, err error) {
	e := elementOf[T]()
	r := request{commonArgs: e.commonArgs(offset, nil), start: zero, err: cmp.Or(e.err, checkRange(offset, 0))}
	if r.err == nil && e.Size > 0 {
		r.view = bridge.Selection{Data: typemap.Contiguous(memory.Bytes(buf)), Len: len(buf), Dims: []int{len(buf)}}
	}
	return transfer(f, collectives.FileWriteOrdered, r, func(l *leader) (int64, error) {
		t := l.newTransfer(e)
		concatenate(t)
		bytes := t.Dims[0] * e.Size
		if err := checkRange(offset, bytes); err != nil {
			return 0, err
		}
		return offset + int64(bytes), l.write(f.handle, t, e)
	})
}

// transfer makes a collective call that reads or writes f.
func transfer(f *File, call collectives.Name, r request, work func(*leader) (end int64, err error)) (int64, error) {
	if err := f.begin(call.String()); err != nil {
		return 0, err
	}
	defer f.end()
	r.err = cmp.Or(r.err, f.handle.permits(!r.fills))
	end, err := run(f.caller, call, r, work)
	switch {
	case err == nil:
		return end, nil
	case r.fills:
		return 0, err
	}
	return 0, f.handle.recordWrite(err)
}
