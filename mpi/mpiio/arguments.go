package mpiio

import (
	"cmp"
	"math"
	"slices"

	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/mpi"
)

// The start and the extents that stand for those of an array without dimensions.
var zero, one = []int{0}, []int{1}

func arrayRequest(e *element, view bridge.Selection, fills bool, offset int64, global, start []int) request {
	r := request{commonArgs: e.commonArgs(offset, global), view: view, start: start, fills: fills}
	r.err = cmp.Or(e.err, view.Err)
	if r.err == nil {
		r.err = cmp.Or(checkArray(e, offset, global), checkBlock(&r))
	}
	if r.err != nil {
		r.view = bridge.Selection{}
	} else if len(global) == 0 {
		r.start, r.view.Dims = zero, one
	}
	return r
}

func checkArray(e *element, offset int64, global []int) error {
	if slices.ContainsFunc(global, func(extent int) bool { return extent < 0 }) {
		return errorf(mpi.ErrArg, "global is %v, which has a negative extent", global)
	}
	if slices.Contains(global, 0) {
		return checkRange(offset, 0)
	}
	bytes := max(e.Size, 1)
	for _, extent := range global {
		if extent > math.MaxInt/bytes {
			return errorf(mpi.ErrArg, "global is %v, which is too large for any file", global)
		}
		bytes *= extent
	}
	return checkRange(offset, bytes)
}

func checkBlock(r *request) error {
	global, start, dims := r.Global, r.start, r.view.Dims
	switch {
	case r.view.Len == 0:
		return nil
	case r.fills && r.view.Data.Repeats():
		return errorf(mpi.ErrBuffer, "a view that is written must not have an element twice")
	case len(start) != len(global):
		return errorf(mpi.ErrArg, "start is %v, and global %v has another number of dimensions", start, global)
	case len(global) == 0 && r.view.Len == 1:
		return nil
	case len(dims) != len(global):
		return errorf(mpi.ErrArg, "the block has the extents %v, and global %v has another number of dimensions", dims, global)
	}
	for d, extent := range global {
		if start[d] < 0 || dims[d] > extent-start[d] {
			return errorf(mpi.ErrArg, "the block at %v with extents %v is not within global %v", start, dims, global)
		}
	}
	return nil
}

// checkRange says why no file has so many bytes at an offset, or returns nil.
func checkRange(offset int64, bytes int) error {
	switch {
	case offset < 0:
		return errorf(mpi.ErrArg, "offset is %d, and must not be negative", offset)
	case int64(bytes) > math.MaxInt64-offset:
		return errorf(mpi.ErrArg, "%d bytes at offset %d reach past the end of any file", bytes, offset)
	}
	return nil
}
