package mpi_test

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

func ExampleNewWin() {
	mustRun(3, func(world *mpi.Comm) error {
		inbox := make([]int, world.Size())
		w, err := mpi.NewWin(world, inbox)
		if err != nil {
			return err
		}
		// Each rank writes its own element of the next rank's slice.
		next := (world.Rank() + 1) % world.Size()
		if err := w.Put([]int{7}, next, world.Rank()); err != nil {
			return err
		}
		if err := w.Fence(); err != nil {
			return err
		}
		fmt.Println(world.Rank(), inbox)
		return w.Free()
	})
	// Unordered output:
	// 0 [0 0 7]
	// 1 [7 0 0]
	// 2 [0 7 0]
}

func ExampleAllocWin() {
	mustRun(2, func(world *mpi.Comm) error {
		w, err := mpi.AllocWin[float64](world, 2)
		if err != nil {
			return err
		}
		w.Local()[1] = float64(world.Rank()) + 0.5
		if err := w.Fence(); err != nil {
			return err
		}
		fmt.Println(world.Rank(), "sees", w.Shared(1-world.Rank()))
		return w.Free()
	})
	// Unordered output:
	// 0 sees [0 1.5]
	// 1 sees [0 0.5]
}

func ExampleWin_FetchAndOp() {
	mustRun(3, func(world *mpi.Comm) error {
		counter, err := mpi.AllocWin[int](world, 1)
		if err != nil {
			return err
		}
		for {
			task, err := counter.FetchAndOp(1, 0, 0, mpi.Sum)
			if err != nil {
				return err
			}
			if task >= 4 {
				break
			}
			fmt.Println("task", task)
		}
		return counter.Free()
	})
	// Unordered output:
	// task 0
	// task 1
	// task 2
	// task 3
}

func ExampleWin_Accumulate() {
	mustRun(4, func(world *mpi.Comm) error {
		w, err := mpi.AllocWin[int](world, 2)
		if err != nil {
			return err
		}
		if err := cmp.Or(w.Accumulate([]int{1, world.Rank()}, 0, 0, mpi.Sum), w.Fence()); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(w.Local())
		}
		return w.Free()
	})
	// Output: [4 6]
}

// appendTo adds v to the list in the part of rank 0, whose first element is its length.
func appendTo(w *mpi.Win[int], v int) (err error) {
	if err := w.Lock(0); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, w.Unlock(0)) }()
	length := make([]int, 1)
	if err := w.Get(length, 0, 0); err != nil {
		return err
	}
	length[0]++
	return cmp.Or(w.Put([]int{v}, 0, length[0]), w.Put(length, 0, 0))
}

func ExampleWin_Lock() {
	mustRun(3, func(world *mpi.Comm) error {
		w, err := mpi.AllocWin[int](world, 4)
		if err != nil {
			return err
		}
		if err := cmp.Or(appendTo(w, 9), w.Fence()); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(w.Local())
		}
		return w.Free()
	})
	// Output: [3 9 9 9]
}
