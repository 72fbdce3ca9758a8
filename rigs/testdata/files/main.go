// Files makes one call of package mpiio, and prints each rank's outcome.
//
//	files save|open|update NAME [ROWS]
//
// The array has a column of float64 for each rank.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		err := call(world, os.Args[1], os.Args[2])
		if errors.Is(err, syscall.ENOSPC) {
			err = errors.New("ENOSPC")
		}
		_, err = fmt.Fprintln(world.Stdout(), err)
		return err
	})
}

func call(world *mpi.Comm, what, name string) error {
	rows, _ := strconv.Atoi(os.Args[len(os.Args)-1])
	column := mpi.ViewOf(slices.Repeat([]float64{float64(world.Rank())}, rows), rows, 1)
	global, start := []int{rows, world.Size()}, []int{0, world.Rank()}
	switch what {
	case "save":
		return mpiio.Save(world, name, column, global, start)
	case "open":
		_, err := mpiio.Open(world, name)
		return err
	}
	f, err := mpiio.OpenFile(world, name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(mpiio.WriteArray(f, column, 0, global, start), f.Close())
}
