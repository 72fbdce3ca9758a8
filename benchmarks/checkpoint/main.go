// Checkpoint times the writing of a cube of float64 from ranks in 3-D blocks. It compares mpiio with
// one sequential write of the same bytes, and with MPI_File_write_all of Open MPI and MPICH.
//
//	go run ./benchmarks/checkpoint -openmpi PREFIX -mpich PREFIX
//
// Each system is timed in two ways, from before it opens a new file to after it has closed it.
// "written" leaves the data in the page cache. "durable" also syncs the file, renames it and syncs
// the directory, as mpiio.Save does. The systems take turns, and the last file of each turn is checked. Each peer
// first tries several settings, and keeps its fastest for each way.
//
// The flags are:
//
//	-side N          elements along a side of the cube (default 256)
//	-rounds N        turns of each system, of three timed writes each (default 7)
//	-tune=false      leave the peers at their plain settings, which saves minutes
//	-dir DIR         where to write (default: the directory for temporary files)
//	-openmpi PREFIX  where Open MPI is installed; without it, that peer is left out
//	-mpich PREFIX    the same for MPICH
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

type settings struct {
	side, rounds        int
	tune                bool
	dir, openMPI, mpich string
}

func main() {
	if len(os.Args) == 6 && (os.Args[1] == blocksWorker || os.Args[1] == sequentialWorker) {
		runWorker(os.Args[1], os.Args[2:])
		return
	}
	var s settings
	flag.IntVar(&s.side, "side", 256, "elements along a side of the cube")
	flag.IntVar(&s.rounds, "rounds", 7, "turns of each system")
	flag.BoolVar(&s.tune, "tune", true, "find each peer's fastest settings")
	flag.StringVar(&s.dir, "dir", "", "where to write (default: the directory for temporary files)")
	flag.StringVar(&s.openMPI, "openmpi", "", "the `prefix` of Open MPI")
	flag.StringVar(&s.mpich, "mpich", "", "the `prefix` of MPICH")
	flag.Parse()
	if flag.NArg() > 0 || s.side < 8 || s.side > 1024 || s.rounds < 1 {
		fmt.Fprintln(os.Stderr, "checkpoint: it takes no arguments, a -side from 8 to 1024, and at least one of -rounds")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.compare(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "checkpoint:", err)
		os.Exit(1)
	}
}

// The first argument with which the program starts itself under mpirun-go.
const blocksWorker, sequentialWorker = "blocks", "sequential"

// arguments returns t as a worker or the twin takes it.
func (t task) arguments() []string {
	durable := "0"
	if t.durable {
		durable = "1"
	}
	return []string{t.name, strconv.Itoa(t.side), strconv.Itoa(t.writes), durable}
}

func runWorker(kind string, arguments []string) {
	mpi.Main(func(world *mpi.Comm) error {
		t := task{name: arguments[0]}
		if _, err := fmt.Sscan(arguments[1]+" "+arguments[2]+" "+arguments[3], &t.side, &t.writes, &t.durable); err != nil {
			return err
		}
		if kind == sequentialWorker {
			return t.work(world, t.writeSequentially)
		}
		return t.work(world, t.writeBlocks)
	})
}
