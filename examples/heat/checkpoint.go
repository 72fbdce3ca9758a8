package main

import (
	"errors"
	"io/fs"

	"github.com/mpigo/mpigo/mpi/mpiio"
)

// saveEvery is the number of iterations between checkpoints. As it is a multiple of
// checkEvery, a restarted run tests the same fields for convergence, and needs no count.
const saveEvery = 5 * checkEvery

// save writes the field to the checkpoint, if there is one. It is a collective.
func (s *slab) save() error {
	if s.checkpoint == "" {
		return nil
	}
	return mpiio.Save(s.comm, s.checkpoint, s.view(1, s.rows), []int{s.size, s.size}, []int{s.offset, 0})
}

// restore reads the field from the checkpoint, and reports whether that exists. It is a collective.
func (s *slab) restore() (bool, error) {
	if s.checkpoint == "" {
		return false, nil
	}
	err := mpiio.Load(s.comm, s.checkpoint, s.view(1, s.rows), []int{s.size, s.size}, []int{s.offset, 0})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, s.exchange()
}
