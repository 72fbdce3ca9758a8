// Stealing has each rank take its next task from a shared counter, so that no rank
// manages the others and a fast one does more. It checks that each task was done once.
//
//	go run ./cmd/mpirun-go -n 4 --ranks-per-process 1 ./examples/stealing
//
// The counter is a window of one element on rank 0, and FetchAndOp takes a number from
// it. Rank 0 computes like the others, and does nothing to serve them.
//
// The flags are:
//
//	-tasks N  powers to compute, from 0 to 10000000 (default 2000)
//	-steps N  multiplications in each, from 0 to 1000000000 (default 200000)
//
// The exit status is 1 if the result is wrong, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	cfg, err := parseFlags(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage())
	case err != nil:
		fmt.Fprintf(os.Stderr, "stealing: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, cfg config) error {
	start := world.Now()
	mine, err := steal(world, cfg)
	if err != nil {
		return err
	}
	elapsed := world.Now().Sub(start)

	byRank, err := mpi.GatherValue(world, mine, 0)
	if err != nil || world.Rank() != 0 {
		return err
	}
	if err := check(cfg, slices.Concat(byRank...)); err != nil {
		return err
	}
	shares := make([]int, len(byRank))
	for rank, results := range byRank {
		shares[rank] = len(results)
	}
	_, err = fmt.Fprintf(world.Stdout(), "done     %d tasks on %d ranks in %.2f s\nby rank  %v\ncheck    each done once, and right\n",
		cfg.tasks, world.Size(), elapsed.Seconds(), shares)
	return err
}

const counterRank = 0

// steal does tasks until none is left, and returns the caller's results.
func steal(comm *mpi.Comm, cfg config) ([]result, error) {
	length := 0
	if comm.Rank() == counterRank {
		length = 1
	}
	counter, err := mpi.AllocWin[int](comm, length)
	if err != nil {
		return nil, err
	}
	var results []result
	for {
		task, err := counter.FetchAndOp(1, counterRank, 0, mpi.Sum)
		if err != nil {
			return nil, err
		}
		if task >= cfg.tasks {
			return results, counter.Free()
		}
		results = append(results, result{task, power(task, cfg.steps)})
	}
}
