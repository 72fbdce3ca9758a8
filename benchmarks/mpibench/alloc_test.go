//go:build !race

package main

import (
	"cmp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestTimedLoopsDoNotAllocate(t *testing.T) {
	for way, layout := range map[string]mpi.Option{
		"goroutines": mpi.WithLayout(1, 1), "shm": mpi.WithLayout(1, 2), "tcp": mpi.WithLayout(2, 1),
	} {
		require.NoError(t, mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
			for _, test := range tests {
				if test.workload == nil || test.kind == fileKind {
					continue // it has no loop, or waits for a disk
				}
				sizes := " -sizes 8,4104"
				if test.shape.inArray() {
					sizes = " -sizes 32,4232"
				}
				o := mustParse(t, test.name+sizes)
				for _, size := range o.sizes {
					n, err := allocations(o.alone(world), size)
					if err != nil {
						return err
					}
					assert.Zero(t, n, "%s of %d bytes, %s", test.name, size, way)
				}
			}
			return nil
		}, layout))
	}
}

// allocations counts those of an iteration on both ranks, and rounds down as testing.AllocsPerRun does. The library's
// pools grow for a while, under a stream by some hundreds of objects, so it runs batches until one is free of that.
// An iteration that allocates does so in every batch.
func allocations(j *job, size int) (n uint64, err error) {
	const batches, iterations = 125, 8
	w := j.workload(size)
	w.compute = 1
	for range batches {
		var before, after runtime.MemStats
		read := func(stats *runtime.MemStats) error {
			err := j.world.Barrier()
			if j.rank == 0 {
				runtime.ReadMemStats(stats)
			}
			return cmp.Or(err, j.world.Barrier())
		}
		if err := read(&before); err != nil {
			return 0, err
		}
		_, err = j.repeat(w, iterations)
		if err := cmp.Or(err, read(&after)); err != nil {
			return 0, err
		}
		if n, err = mpi.BcastValue(j.world, (after.Mallocs-before.Mallocs)/iterations, 0); err != nil || n == 0 {
			break
		}
	}
	if w.free != nil {
		err = cmp.Or(err, w.free())
	}
	return n, err
}
