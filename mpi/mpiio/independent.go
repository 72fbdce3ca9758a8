package mpiio

import (
	"cmp"
	"sync"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// WriteAt writes buf at an offset in bytes. It involves no other rank. The order of writes to the
// same bytes by different ranks is undefined, unless a [File.Sync] lies between them.
func WriteAt[T any](f *File, buf []T, offset int64) error {
	return f.access("mpiio.WriteAt", true, elementOf[T](), memory.Bytes(buf), offset)
}

// ReadAt fills buf from an offset in bytes. It involves no other rank. Reading past the end of the
// file gives io.ErrUnexpectedEOF.
func ReadAt[T any](f *File, buf []T, offset int64) error {
	return f.access("mpiio.ReadAt", false, elementOf[T](), memory.Bytes(buf), offset)
}

func (f *File) access(call string, writing bool, e *element, data []byte, offset int64) error {
	if err := f.begin(call); err != nil {
		return err
	}
	defer f.end()
	defer f.comm.Span(call).End()
	read, written := typemap.Buffer{}, typemap.Contiguous(data)
	if writing {
		read, written = written, read
	}
	use, err := f.comm.UseBuffer(call, read, written)
	defer use.End()
	err = cmp.Or(err, f.comm.Err(f.ctx), e.err, f.handle.permits(writing), checkRange(offset, len(data)))
	for err == nil && len(data) > 0 {
		n := min(len(data), max(maxAccess/e.Size, 1)*e.Size)
		err = f.accessPart(writing, e, data[:n], offset)
		if data, offset = data[n:], offset+int64(n); err == nil && len(data) > 0 {
			err = f.comm.Err(f.ctx)
		}
	}
	if err = f.wrap(call, err); writing {
		return f.handle.recordWrite(err)
	}
	return err
}

// maxAccess is the most bytes of one read or write. A context can end the call between two.
const maxAccess = 4 << 20

// copies holds buffers for elements whose padding must be cleared.
var copies = sync.Pool{New: func() any { return new([]byte) }}

func (f *File) accessPart(writing bool, e *element, data []byte, offset int64) (err error) {
	h := f.handle
	h.calls <- struct{}{}
	defer func() { <-h.calls }()
	if !writing {
		_, err = h.ReadAt(data, offset)
		return err
	}
	if len(e.padding) > 0 {
		clean := copies.Get().(*[]byte)
		defer copies.Put(clean)
		*clean = append((*clean)[:0], data...)
		data = *clean
		e.clearPadding(data)
	}
	_, err = h.WriteAt(data, offset)
	return err
}
