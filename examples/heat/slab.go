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
	cells        []float64
	outer, halo  []mpi.View[float64] // the rows to send and to receive: above, then below
	checkpoint   string              // the name of the file, or empty
}

// newSlab returns the caller's slab, at zero but for the edges of the plate.
// The communicator is a line of at most size ranks.
func newSlab(comm *mpi.Comm, size int) *slab {
	rank := comm.Rank()
	rows, spare := size/comm.Size(), size%comm.Size()
	offset := rank*rows + min(rank, spare)
	if rank < spare {
		rows++
	}
	s := &slab{comm: comm, size: size, offset: offset, rows: rows, cells: make([]float64, (rows+2)*(size+2))}
	s.outer = []mpi.View[float64]{s.view(1, 1), s.view(rows, 1)}
	s.halo = []mpi.View[float64]{s.view(0, 1), s.view(rows+1, 1)}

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

// view returns n rows from row i on, without the plate's left and right edges.
func (s *slab) view(i, n int) mpi.View[float64] {
	return mpi.ViewOf(s.cells, s.rows+2, s.size+2).Sub([]int{i, 1}, []int{n, s.size})
}

// exchange brings the halo up to date. Nothing arrives at the ends of the line,
// which leaves the plate's top and bottom edges as they are.
func (s *slab) exchange() error { return mpi.NeighborAlltoallView(s.comm, s.outer, s.halo) }

// gather returns the whole field on rank 0, and one without points elsewhere.
func (s *slab) gather() (field, error) {
	mine := make([]float64, s.rows*s.size)
	if err := s.view(1, s.rows).Pack(mine); err != nil {
		return field{}, err
	}
	all, err := mpi.GatherValue(s.comm, mine, 0)
	return field{s.size, slices.Concat(all...)}, err
}
