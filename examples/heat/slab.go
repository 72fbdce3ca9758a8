package main

import (
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// A slab is one rank's rows of the grid, numbered 1 to rows. Rows 0 and rows+1
// are its halo: a copy of the neighbour's nearest row, or an edge of the plate.
type slab struct {
	comm         *mpi.Comm
	size         int
	offset, rows int // row i of the slab is row offset+i of the grid
	above, below int // the neighbours' ranks, or mpi.ProcNull
	cells        []float64
}

// newSlab returns the caller's slab, at zero but for the edges of the plate.
// The lowest ranks get the spare rows, so ranks without any come last and are
// nobody's neighbour.
func newSlab(comm *mpi.Comm, size int) *slab {
	rank := comm.Rank()
	rows, spare := size/comm.Size(), size%comm.Size()
	offset := rank*rows + min(rank, spare)
	if rank < spare {
		rows++
	}
	s := &slab{
		comm: comm, size: size, offset: offset, rows: rows,
		above: mpi.ProcNull, below: mpi.ProcNull,
		cells: make([]float64, (rows+2)*(size+2)),
	}
	if rows == 0 {
		return s
	}
	if offset > 0 {
		s.above = rank - 1
	}
	if offset+rows < size {
		s.below = rank + 1
	}

	exact := analytic(size)
	for i := range rows + 2 {
		row := s.row(i)
		for j := range row {
			if y := offset + i; y == 0 || y == size+1 || j == 0 || j == size+1 {
				row[j] = exact(y, j)
			}
		}
	}
	return s
}

// row returns row i, with the plate's left and right edges at its ends.
func (s *slab) row(i int) []float64 {
	width := s.size + 2
	return s.cells[i*width : (i+1)*width]
}

// exchange brings the halo up to date. A transfer with mpi.ProcNull does
// nothing, which leaves the plate's top and bottom edges as they are.
func (s *slab) exchange() error {
	const tag = 0
	if s.rows == 0 {
		return nil
	}
	return mpi.WaitAll(
		mpi.Irecv(s.comm, s.row(0), s.above, tag),
		mpi.Irecv(s.comm, s.row(s.rows+1), s.below, tag),
		mpi.Isend(s.comm, s.row(1), s.above, tag),
		mpi.Isend(s.comm, s.row(s.rows), s.below, tag),
	)
}

// gather returns the whole field on rank 0, and one without points elsewhere.
func (s *slab) gather() (field, error) {
	mine := make([]float64, 0, s.rows*s.size)
	for i := 1; i <= s.rows; i++ {
		mine = append(mine, s.row(i)[1:s.size+1]...)
	}
	all, err := mpi.GatherValue(s.comm, mine, 0)
	return field{s.size, slices.Concat(all...)}, err
}
