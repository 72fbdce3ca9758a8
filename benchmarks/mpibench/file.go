package main

import (
	"path/filepath"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// fileWrite has all ranks write a block of one file, and sync it. Each checks the next rank's block.
// The file never gets its name, so that it replaces nothing and is gone when the job ends.
func fileWrite(j *job, size int) *workload {
	f, err := mpiio.Create(j.world, filepath.Join(j.dir, "mpibench.data"))
	if err != nil {
		return failing(err)
	}
	mine, next := j.message(size, j.rank, 0), j.message(size, (j.rank+1)%j.ranks, 0)
	view, global, start := mpi.ViewOf(mine.data), []int{j.ranks * size}, []int{j.rank * size}
	return &workload{
		operations: j.ranks, sends: []block{mine},
		iterate: func() error {
			if err := mpiio.WriteArray(f, view, 0, global, start); err != nil {
				return err
			}
			return f.Sync()
		},
		verify: func(round int) error {
			if err := mpiio.ReadAt(f, next.data, int64(next.sender*size)); err != nil {
				return err
			}
			return next.check(round)
		},
		free: func() error {
			defer f.Discard()
			return j.world.Barrier() // Discard would end the calls of a rank that still reads
		},
	}
}
