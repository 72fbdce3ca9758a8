// Command scale measures what a rank costs in a very large job.
//
//	mpirun-go -n 1000000 ./benchmarks/scale
//
// The ranks start, split in two, exchange with their neighbours and allreduce,
// checking each result. It prints the time from start to end, and the memory
// that Go took from the system, which it never lowers, for each rank. Both are
// the real process's, in a simulation too, where mpirun-go adds the predicted time.
package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	start, ranks := time.Now(), 0
	mpi.Main(func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			ranks = world.Size()
		}
		return work(world)
	})
	elapsed := time.Since(start)
	if ranks > 0 {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		fmt.Printf("%d ranks %.3f s %.1f KiB per rank\n", ranks, elapsed.Seconds(), float64(memory.Sys)/1024/float64(ranks))
	}
}

func work(world *mpi.Comm) error {
	half, err := world.Split(world.Rank()%2, world.Rank())
	if err != nil {
		return err
	}
	right, left := (half.Rank()+1)%half.Size(), (half.Rank()+half.Size()-1)%half.Size()
	got := make([]int, 1)
	if _, err := mpi.Sendrecv(half, []int{half.Rank()}, right, 0, got, left, 0); err != nil {
		return err
	}
	total, err := mpi.AllreduceValue(world, 1, mpi.Sum)
	if err == nil && (got[0] != left || total != world.Size()) {
		err = fmt.Errorf("got %d from rank %d and counted %d ranks of %d", got[0], left, total, world.Size())
	}
	return err
}
