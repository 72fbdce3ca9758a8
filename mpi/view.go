package mpi

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A View selects some elements of a slice, in an order, as a derived datatype does in MPI. It refers
// to the slice and copies none of it. Make a view once and use it again and again. It never changes,
// so goroutines may share it. The zero View is empty.
//
// A view that was made from bad arguments holds an error; see [View.Err]. Any call that is given the view returns that error.
//
// A message consists of the view's elements in order and has no shape, so its two ends may be different
// views, or a view and a slice. The element type must hold no pointers, except in [View.Pack] and
// [View.Unpack]. Two views of one slice overlap only if they share an element. A call may send and
// receive the very same view: in [SendrecvView], and as send[i] and recv[i] of [AlltoallView]. Any
// other element that is both sent and received is [ErrBuffer].
//
// # Costs
//
// Making a view merges its adjacent elements into runs. That takes constant time for [ViewOf],
// [Strided] and their boxes. [Indexed] reads all its indices, and recognises those that follow nested
// loops, such as a transpose. A call whose views are interleaved checks them for overlap the first time
// that it gets them. For Indexed views, that check sorts their runs, in 24 bytes each.
//
// No temporary buffer is as large as the message, except that a call in place copies what it is about
// to overwrite:
//
//   - Within a process, the data is copied once, from view to view. A message of up to eager_limit may
//     also pass through the receiver's queue, like any other.
//   - Over shared memory, the sender packs straight into the shared segment while the receiver unpacks
//     from it. If their cores share no cache, the sender first packs each 32 KiB in its own memory.
//   - Any other transport carries packed pieces of at most 128 KiB, two at a time on each rail.
//
// Between processes, a send of a view with short runs starts to wait for its receive at a smaller size
// than a slice does, but never at 4 KiB or less.
type View[T any] struct {
	buf       []T
	selection *selection // nil in the zero View
}

// ViewOf returns the view of buf as an array with the given extents, in row-major order: the last
// index changes fastest. Their product must be len(buf). Without extents it has one dimension.
func ViewOf[T any](buf []T, dims ...int) View[T] {
	if len(dims) == 0 {
		dims = []int{len(buf)}
	}
	return View[T]{buf, selectArray(arrayOf(buf), dims)}
}

// Strided returns the view of count blocks of buf. Each has block elements and starts stride
// elements after the one before. Its extents are count and block. Column j of a matrix with rows
// of n elements is Strided(m[j:], rows, 1, n).
func Strided[T any](buf []T, count, block, stride int) View[T] {
	return View[T]{buf, selectStrided(arrayOf(buf), count, block, stride)}
}

// Indexed returns the view of the elements of buf that have the given indices, in that order. It has
// one dimension, and keeps its own copy of indices. A view that is only sent may repeat an index.
func Indexed[T any](buf []T, indices []int) View[T] {
	return View[T]{buf, selectIndexed(arrayOf(buf), slices.Clone(indices))}
}

// Sub returns the box within v that begins at start and has the extents dims. Both have an element
// for each of v's dimensions.
func (v View[T]) Sub(start, dims []int) View[T] {
	return View[T]{v.buf, v.selected().sub(arrayOf(v.buf), start, dims)}
}

// Dims returns the extents of v, or nil if it is the zero View or has an error.
func (v View[T]) Dims() []int { return slices.Clone(v.selected().dims) }

// Len returns the number of elements in v, or 0 if it has an error.
func (v View[T]) Len() int { return v.selected().length }

// Err returns nil, or an [ErrArg] that says what was wrong with the arguments that made v.
func (v View[T]) Err() error { return v.selected().err }

// Pack copies the elements of v to dst, which has Len elements and shares none with v.
func (v View[T]) Pack(dst []T) error {
	s := v.selected()
	if err := s.checkPacked(s.err, "dst", arrayOf(dst)); err != nil {
		return fmt.Errorf("Pack: %w", err)
	}
	if datatype.For[T]().Form == datatype.Raw {
		s.data.Pack(memory.Bytes(dst), 0)
		return nil
	}
	for run := range v.runs {
		dst = dst[copy(dst, run):]
	}
	return nil
}

// Unpack copies src to the elements of v. It has Len elements and shares none with v.
func (v View[T]) Unpack(src []T) error {
	s := v.selected()
	if err := s.checkPacked(s.checkWritable(), "src", arrayOf(src)); err != nil {
		return fmt.Errorf("Unpack: %w", err)
	}
	if datatype.For[T]().Form == datatype.Raw {
		s.data.Unpack(memory.Bytes(src), 0)
		return nil
	}
	for run := range v.runs {
		src = src[copy(run, src):]
	}
	return nil
}

// runs yields the contiguous stretches of v. Elements that hold pointers must be copied with their type.
func (v View[T]) runs(yield func([]T) bool) {
	data, a := v.selected().data, arrayOf(v.buf)
	start := int(memory.Address(data.Bytes) - memory.Address(a.bytes))
	for offset, length := range data.Runs {
		if !yield(v.buf[(start+offset)/a.size:][:length/a.size]) {
			return
		}
	}
}

func (v View[T]) selected() *selection {
	if v.selection == nil {
		return &noElements
	}
	return v.selection
}

// An array is a slice without its type.
type array struct {
	bytes        []byte
	length, size int // in elements, and of one
}

func arrayOf[T any](buf []T) array {
	return array{memory.Bytes(buf), len(buf), int(reflect.TypeFor[T]().Size())}
}

// checkPacked returns err, or else says why s cannot be copied to or from packed.
func (s *selection) checkPacked(err error, name string, packed array) error {
	switch data := typemap.Contiguous(packed.bytes); {
	case err != nil:
		return err
	case packed.length != s.length:
		return fmt.Errorf("%w: %s has %d elements, not the %d of the view", ErrCount, name, packed.length, s.length)
	case typemap.Overlap(data, s.data) && !typemap.Same(data, s.data):
		return fmt.Errorf("%w: %s shares memory with the view", ErrBuffer, name)
	}
	return nil
}
