package mpiio

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/npy"
	"github.com/mpigo/mpigo/internal/twophase"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/mpi"
)

// Save writes an array as one .npy file, which numpy.load reads. It is a collective, in which the
// blocks must cover the array and not overlap. The file replaces name as one from [Create] does, so
// name always has an old array or the new one, whole.
//
// The file has version 1.0 of the format, C order and the machine's byte order. It has at most 64
// dimensions, of which NumPy 1 reads up to 32.
func Save[T mpi.Number](c *mpi.Comm, name string, block mpi.View[T], global, start []int) error {
	e := elementOf[T]()
	r := arrayRequest(e, bridge.View(block), false, 0, global, start)
	r.Name = name
	if len(global) > npy.MaxDims {
		r.err = errorf(mpi.ErrArg, "global has %d dimensions, and a .npy file has at most %d", len(global), npy.MaxDims)
	}
	return do(callerOf(c), collectives.FileSave, r, func(l *leader) error { return l.save(e) })
}

// Load fills each rank's block from a .npy file. It is a collective. The blocks may overlap, and
// need not cover the array or be those that were saved.
//
// The file may have version 1, 2 or 3 of the format, either byte order, and C or Fortran order.
// Numbers are not converted: another element type is [mpi.ErrType]. Another shape than global is
// [mpi.ErrCount], and a file that has been cut short gives io.ErrUnexpectedEOF. In these cases the
// blocks are left as they are.
//
// On 64-bit systems, int counts as int64. Load reads neither record arrays nor .npz archives.
func Load[T mpi.Number](c *mpi.Comm, name string, block mpi.View[T], global, start []int) error {
	e := elementOf[T]()
	r := arrayRequest(e, bridge.View(block), true, 0, global, start)
	r.Name = name
	return do(callerOf(c), collectives.FileLoad, r, func(l *leader) error { return l.load(e) })
}

// Shape returns the extents of the array in a .npy file, to give to [Load] as global. It is a collective.
func Shape(c *mpi.Comm, name string) ([]int, error) {
	shape, err := run(callerOf(c), collectives.FileShape, request{commonArgs: commonArgs{Name: name}}, func(l *leader) ([]int, error) {
		h, header, _, err := l.openNpy()
		h.release()
		if err == nil && header.Type.Size() == 0 { // so nothing has checked the shape against the file
			return nil, errorf(mpi.ErrType, "%s has elements of %s, which are no numbers", name, header.Type.Name())
		}
		return header.Shape, err
	})
	return slices.Clone(shape), err
}

func (l *leader) save(e *element) error {
	t := l.newTransfer(e)
	if err := checkCover(t, l.args.Global); err != nil {
		return err
	}
	h, err := l.create()
	if err != nil {
		return err
	}
	defer h.release()
	header := (&npy.Header{Type: npy.TypeOf(e.Type.Go), Shape: l.args.Global}).Encode()
	if l.Process() == 0 {
		_, err = h.WriteAt(header, 0)
	}
	t.Offset = int64(len(header))
	if err := l.agree(cmp.Or(err, t.Write(h))); err != nil {
		return err
	}
	return l.close(h)
}

// openNpy opens the file in every process, and reads its header in process 0.
func (l *leader) openNpy() (h *handle, header npy.Header, offset int64, err error) {
	if h, err = l.open(0); err != nil {
		return nil, header, 0, err
	}
	var found struct {
		Header npy.Header
		Offset int64
	}
	if l.Process() == 0 {
		var size int64
		if size, err = h.size(); err == nil {
			if found.Header, found.Offset, err = npy.Read(h, size); err != nil {
				err = fmt.Errorf("%s: %w", h.name, err)
			}
		}
	}
	if found, err = announce(l, found, err); err != nil {
		h.release()
		return nil, header, 0, err
	}
	return h, found.Header, found.Offset, nil
}

func (l *leader) load(e *element) error {
	h, header, offset, err := l.openNpy()
	if err != nil {
		return err
	}
	defer h.release()
	if has, wanted := header.Type.Name(), npy.TypeOf(e.Type.Go).Name(); has != wanted {
		return errorf(mpi.ErrType, "%s has elements of %s, and the block has %s", h.name, has, wanted)
	}
	if !slices.Equal(header.Shape, l.args.Global) {
		return errorf(mpi.ErrCount, "%s has the shape %v, and global is %v", h.name, header.Shape, l.args.Global)
	}
	t := l.newTransfer(e)
	t.Offset, t.Convert = offset, header.Type.ToNative()
	if header.Fortran && len(t.Dims) > 1 {
		l.transpose(t)
	}
	return l.read(h, t)
}

// transpose reverses the dimensions of the array and of every block. That gives the row-major array
// which a file in Fortran order holds.
func (l *leader) transpose(t *twophase.Transfer) {
	slices.Reverse(t.Dims)
	for i := range t.Blocks {
		b := &t.Blocks[i]
		slices.Reverse(b.Start)
		slices.Reverse(b.Dims)
		if b.Process == t.Process {
			strides := slices.Clone(l.requestOf(b.Rank).view.Strides)
			slices.Reverse(strides)
			b.Data = typemap.Box(b.Data.Bytes, t.ElementSize, 0, b.Dims, strides)
		}
	}
}
