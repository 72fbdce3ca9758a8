// Table builds a large table once on each host, and has all ranks there read it as
// a plain slice, whichever process they are in.
//
//	go run ./cmd/mpirun-go -n 4 --ranks-per-process 1 ./examples/table
//
// The table holds the smallest prime factor of each number. The first rank of a host
// allocates it as a window, each rank there fills a share (factors.go), and after a Fence
// each looks up numbers from all over it and checks them by trial division.
//
// The flag is:
//
//	-entries N  numbers in the table, from 1 to 2000000000 (default 20000000)
//
// The exit status is 1 if an entry is wrong, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	cfg, err := parseFlags(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage())
	case err != nil:
		fmt.Fprintf(os.Stderr, "table: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, cfg config) error {
	host, err := world.SplitBy(mpi.SameHost)
	if err != nil {
		return err
	}
	length := 0
	if host.Rank() == 0 {
		length = cfg.entries
	}
	win, err := mpi.AllocWin[uint32](host, length)
	if err != nil {
		return err
	}
	table := win.Shared(0)
	if table == nil {
		return errors.New("the processes of this host share no memory: that takes Linux and the shm transport")
	}

	fill(table, share(len(table), host.Rank(), host.Size()), share(len(table), host.Rank()+1, host.Size()))
	if err := win.Fence(); err != nil {
		return err
	}
	if err := check(table, world.Rank()); err != nil {
		return err
	}

	copies, err := mpi.AllreduceValue(world, len(win.Local())/cfg.entries, mpi.Sum)
	if err != nil {
		return err
	}
	if err := win.Free(); err != nil || world.Rank() != 0 {
		return err
	}
	_, err = fmt.Fprintf(world.Stdout(), "table   %d entries, %.1f MiB\ncopies  %d for %d ranks\ncheck   %d entries by each rank, all right\n",
		cfg.entries, float64(cfg.entries)*4/(1<<20), copies, world.Size(), lookups)
	return err
}

// share returns where a rank's share of n entries begins.
func share(n, rank, ranks int) int { return n/ranks*rank + min(rank, n%ranks) }
