package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// files writes a matrix by columns, and reads it back by rows. Its element i is that of a payload.
func (l *lane) files() (err error) {
	var dir string
	if l.comm.Rank() == 0 {
		// The length of a name from os.MkdirTemp varies, and with it the bytes that a simulation counts.
		dir = filepath.Join(os.TempDir(), "soak"+rand.Text())
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // it is gone already, unless the step has failed
	}
	if dir, err = mpi.BcastValue(l.comm, dir, 0); err != nil {
		return err
	}
	p, columns := l.payload(1), 1+l.common.IntN(40)
	global, name := []int{p.length / columns, columns}, filepath.Join(dir, "matrix")
	written, read := l.slice(global, 1), l.slice(global, 0)
	for i := range written.elements {
		written.elements[i] = p.at(written.index(i))
	}
	if err := pick(l.common, l.saveAndLoad, l.writeAndRead, l.writeInPlace)(name, written, read); err != nil {
		return err
	}
	if err := compare(read.elements, len(read.elements), func(i int) uint32 { return p.at(read.index(i)) }); err != nil || l.comm.Rank() != 0 {
		return err
	}
	return cmp.Or(os.Remove(name), os.Remove(dir)) // which fails if anything else is left
}

// A submatrix is a rank's block.
type submatrix struct {
	global, start, dims []int
	elements            []uint32
}

// slice returns the rank's share of one dimension.
func (l *lane) slice(global []int, d int) submatrix {
	s, rank, ranks := submatrix{global, []int{0, 0}, []int{global[0], global[1]}, nil}, l.comm.Rank(), l.comm.Size()
	s.start[d] = rank * global[d] / ranks
	s.dims[d] = (rank+1)*global[d]/ranks - s.start[d]
	s.elements = make([]uint32, s.dims[0]*s.dims[1])
	return s
}

// index returns where an element lies in the matrix.
func (s submatrix) index(i int) int {
	return (s.start[0]+i/s.dims[1])*s.global[1] + s.start[1] + i%s.dims[1]
}

func (s submatrix) view() mpi.View[uint32] { return mpi.ViewOf(s.elements, s.dims...) }

func (l *lane) saveAndLoad(name string, written, read submatrix) error {
	if err := mpiio.Save(l.comm, name, written.view(), written.global, written.start); err != nil {
		return err
	}
	shape, err := mpiio.Shape(l.comm, name)
	return cmp.Or(err, mpiio.Load(l.comm, name, read.view(), shape, read.start))
}

// writeInPlace writes each row of the rank's block by itself, and reads from the file while it is still open.
func (l *lane) writeInPlace(name string, written, read submatrix) error {
	f, err := mpiio.OpenFile(l.comm, name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for i, width := 0, written.dims[1]; i < len(written.elements) && err == nil; i += width {
		err = mpiio.WriteAt(f, written.elements[i:][:width], int64(4*written.index(i)))
	}
	return cmp.Or(err, f.Sync(), mpiio.ReadArray(f, read.view(), 0, read.global, read.start), f.Close())
}

// writeAndRead puts the matrix after a payload from each rank.
func (l *lane) writeAndRead(name string, written, read submatrix) error {
	f, err := mpiio.Create(l.comm, name)
	if err != nil {
		return err
	}
	p, peer := l.payload(l.comm.Size()), l.own.IntN(l.comm.Size())
	end, err := mpiio.WriteOrdered(f, p.of(l.comm.Rank()).data(), 0)
	if err := cmp.Or(err, mpiio.WriteArray(f, written.view(), end, written.global, written.start), f.Close()); err != nil {
		return err
	}
	if want := int64(4 * p.length * l.comm.Size()); end != want {
		return fmt.Errorf("%w: WriteOrdered ends at %d instead of %d", errWrong, end, want)
	}
	if f, err = mpiio.Open(l.comm, name); err != nil {
		return err
	}
	got := make([]uint32, p.length)
	return cmp.Or(
		mpiio.ReadAt(f, got, int64(4*p.length*peer)), p.of(peer).check(got),
		mpiio.ReadArray(f, read.view(), end, read.global, read.start), f.Close())
}
