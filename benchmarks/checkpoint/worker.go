package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// A task is what one launch of a system does: it writes a new file a few times, and prints the
// seconds that each took from before the open to after the close.
type task struct {
	name    string
	side    int // of the array, whose elements are their own indices
	writes  int
	durable bool // the file is also synced and renamed, and its directory synced
}

// A block is one rank's part of the array.
type block struct {
	elements    []float64
	start, dims []int
}

func (t task) blockOf(rank, ranks int) block {
	b := block{start: make([]int, 3), dims: make([]int, 3)}
	grid := mpi.Dims(ranks, 3)
	for d := 2; d >= 0; d-- {
		b.start[d] = rank % grid[d] * t.side / grid[d]
		b.dims[d] = (rank%grid[d]+1)*t.side/grid[d] - b.start[d]
		rank /= grid[d]
	}
	b.elements = make([]float64, 0, b.dims[0]*b.dims[1]*b.dims[2])
	for i := range b.dims[0] {
		for j := range b.dims[1] {
			for k := range b.dims[2] {
				b.elements = append(b.elements, float64(((b.start[0]+i)*t.side+b.start[1]+j)*t.side+b.start[2]+k))
			}
		}
	}
	return b
}

// work is the body of a rank.
func (t task) work(world *mpi.Comm, write func(*mpi.Comm, block) error) error {
	b := t.blockOf(world.Rank(), world.Size())
	for range t.writes {
		if world.Rank() == 0 {
			if err := os.Remove(t.name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if err := world.Barrier(); err != nil {
			return err
		}
		begun := time.Now()
		if err := cmp.Or(write(world, b), world.Barrier()); err != nil {
			return err
		}
		if world.Rank() == 0 {
			if _, err := fmt.Fprintf(world.Stdout(), "%.6f\n", time.Since(begun).Seconds()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t task) writeBlocks(world *mpi.Comm, b block) error {
	view, global := mpi.ViewOf(b.elements, b.dims...), []int{t.side, t.side, t.side}
	if t.durable {
		return mpiio.Save(world, t.name, view, global, b.start)
	}
	f, err := mpiio.OpenFile(world, t.name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(mpiio.WriteArray(f, view, 0, global, b.start), f.Close())
}

// writeSequentially is for one rank, which has the whole array.
func (t task) writeSequentially(_ *mpi.Comm, b block) error {
	data := unsafe.Slice((*byte)(unsafe.Pointer(&b.elements[0])), 8*len(b.elements))
	if !t.durable {
		return os.WriteFile(t.name, data, 0o666)
	}
	f, err := os.Create(t.name + ".draft")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Sync(), f.Close(), os.Rename(f.Name(), t.name)); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(t.name))
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
