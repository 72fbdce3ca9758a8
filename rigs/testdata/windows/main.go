// Windows is the job of the tests of windows over verbs. Its argument names a
// scenario, which it runs on a window from NewWin and then on one from AllocWin.
// Any wrong result fails the job.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// A maker returns a window in which the caller's part has n elements.
type maker func(c *mpi.Comm, n int) (*mpi.Win[int64], error)

var makers = []maker{
	func(c *mpi.Comm, n int) (*mpi.Win[int64], error) { return mpi.NewWin(c, make([]int64, n)) },
	mpi.AllocWin[int64],
}

func main() {
	switch scenario := os.Args[1]; scenario {
	case "stopped":
		mpi.Main(withEachMaker(stopped))
	case "contended":
		mpi.Main(withEachMaker(contended))
	case "failures":
		mpi.Main(failures, mpi.WithRecovery())
	default:
		panic("no scenario " + scenario)
	}
}

func withEachMaker(scenario func(*mpi.Comm, maker)) func(*mpi.Comm) error {
	return func(world *mpi.Comm) error {
		for _, newWin := range makers {
			scenario(world, newWin)
		}
		return nil
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		panic(fmt.Sprintf(format, args...))
	}
}

// series returns n elements that differ from each other, and with the seed.
func series(seed, n int) []int64 {
	s := make([]int64, n)
	for i := range s {
		s[i] = int64(seed)<<32 + int64(i)
	}
	return s
}

// putAndGet writes data to a rank's part, and reads it back.
func putAndGet(w *mpi.Win[int64], data []int64, rank, offset int) {
	back := make([]int64, len(data))
	check(w.Put(data, rank, offset))
	check(w.Flush(rank))
	check(w.Get(back, rank, offset))
	expect(slices.Equal(data, back), "%d elements at %d of rank %d have changed", len(data), offset, rank)
}
