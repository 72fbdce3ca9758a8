package mpiio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

// scratch returns a name in a new directory, and the function that removes that.
func scratch(base string) (name string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	return filepath.Join(dir, base), func() { _ = os.RemoveAll(dir) }
}

func run(ranks int, body func(world *mpi.Comm) error) {
	if err := mpi.Run(context.Background(), ranks, body); err != nil {
		log.Fatal(err)
	}
}

// Three ranks save the columns of a matrix, and two load its rows.
func ExampleSave() {
	name, remove := scratch("matrix.npy")
	defer remove()

	run(3, func(world *mpi.Comm) error {
		column := []float64{float64(world.Rank()), float64(10 + world.Rank())}
		return mpiio.Save(world, name, mpi.ViewOf(column, 2, 1), []int{2, 3}, []int{0, world.Rank()})
	})

	run(2, func(world *mpi.Comm) error {
		shape, err := mpiio.Shape(world, name)
		if err != nil {
			return err
		}
		row := make([]float64, shape[1])
		err = mpiio.Load(world, name, mpi.ViewOf(row, 1, shape[1]), shape, []int{world.Rank(), 0})
		if world.Rank() == 1 {
			fmt.Println(shape, row)
		}
		return err
	})
	// Output: [2 3] [10 11 12]
}

// The block is the inside of an array with ghost cells. NumPy wrote the file, in Fortran order.
func ExampleLoad() {
	run(1, func(world *mpi.Comm) error {
		cells := make([]int32, 6)
		inside := mpi.ViewOf(cells, 1, 1, 6).Sub([]int{0, 0, 1}, []int{1, 1, 4})
		err := mpiio.Load(world, "testdata/i4-little-F-1-2x3x4.npy", inside, []int{2, 3, 4}, []int{1, 2, 0})
		fmt.Println(cells)
		return err
	})
	// Output: [0 20 21 22 23 0]
}

// Rank 0 writes a header, and each rank a line of another length after it.
func ExampleCreate() {
	name, remove := scratch("log.txt")
	defer remove()

	run(3, func(world *mpi.Comm) error {
		const header = "squares\n"
		f, err := mpiio.Create(world, name)
		if err != nil {
			return err
		}
		defer f.Discard()
		if world.Rank() == 0 {
			if err := mpiio.WriteAt(f, []byte(header), 0); err != nil {
				return err
			}
		}
		line := fmt.Appendln(nil, 25*world.Rank()*world.Rank())
		if _, err := mpiio.WriteOrdered(f, line, int64(len(header))); err != nil {
			return err
		}
		return f.Close()
	})

	text, _ := os.ReadFile(name)
	fmt.Print(string(text))
	// Output:
	// squares
	// 0
	// 25
	// 100
}

// Each step appends a frame to the file, in place. Afterwards each rank reads a row of the last.
func ExampleWriteArray() {
	name, remove := scratch("frames")
	defer remove()

	run(2, func(world *mpi.Comm) error {
		f, err := mpiio.OpenFile(world, name, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		global, frameBytes := []int{2, 2}, int64(2*2*4)
		for step := range int32(3) {
			column := []int32{step, int32(world.Rank())}
			if err := mpiio.WriteArray(f, mpi.ViewOf(column, 2, 1), int64(step)*frameBytes, global, []int{0, world.Rank()}); err != nil {
				return err
			}
		}
		if err := f.Sync(); err != nil {
			return err
		}
		row := make([]int32, 2)
		if err := mpiio.ReadArray(f, mpi.ViewOf(row, 1, 2), 2*frameBytes, global, []int{world.Rank(), 0}); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(row)
		}
		return f.Close()
	})
	// Output: [2 2]
}

// One rank reads the last two elements of a file.
func ExampleReadAt() {
	run(1, func(world *mpi.Comm) error {
		f, err := mpiio.Open(world, "testdata/i1-little-C-1-2x3.npy")
		if err != nil {
			return err
		}
		size, err := f.Size()
		if err != nil {
			return err
		}
		last := make([]int8, 2)
		if err := mpiio.ReadAt(f, last, size-2); err != nil {
			return err
		}
		fmt.Println(last)
		return f.Close()
	})
	// Output: [4 5]
}
