// Command compare runs ../mpibench and its C twin side by side, and prints our
// time over the faster peer's. Run it inside the module, on a quiet machine:
//
//	go run ./benchmarks/compare -openmpi PREFIX -mpich PREFIX
//
// A prefix is the directory that holds a peer's bin/mpicc. conda-forge has both
// peers: "micromamba create -p PREFIX -c conda-forge openmpi=5", and "mpich=5".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
)

// A cell is one row of the table.
type cell struct {
	label                   string
	way                     way
	test                    string
	ranks, size, iterations int
}

// A way is how our ranks are connected. The peers use TCP where we do, and
// otherwise shared memory.
type way string

const (
	goroutines way = "goroutines"
	shm        way = "shm"
	tcp        way = "tcp"
)

// launch, as a cell's iterations, times the whole command instead.
const launch = 1

var cells = []cell{
	{"8 B ping-pong, one way", goroutines, "latency", 2, 8, 500_000},
	{"1 MiB ping-pong, one way", goroutines, "latency", 2, 1 << 20, 1000},
	{"8 B stream, per message", goroutines, "stream", 2, 8, 10_000},
	{"1 MiB stream, per message", goroutines, "stream", 2, 1 << 20, 20},
	{"8 B allreduce", goroutines, "allreduce", 2, 8, 500_000},
	{"1 MiB allreduce", goroutines, "allreduce", 2, 1 << 20, 1000},
	{"64 KiB allgather", goroutines, "allgather", 2, 64 << 10, 20_000},
	{"8 B allreduce", goroutines, "allreduce", 64, 8, 1000},
	{"8 B allgather", goroutines, "allgather", 64, 8, 1000},
	{"launch, barrier and exit", goroutines, "barrier", 64, 0, launch},
	{"8 B ping-pong, one way", shm, "latency", 2, 8, 500_000},
	{"1 MiB ping-pong, one way", shm, "latency", 2, 1 << 20, 1000},
	{"8 B ping-pong, one way", tcp, "latency", 2, 8, 20_000},
	{"1 MiB ping-pong, one way", tcp, "latency", 2, 1 << 20, 500},
}

type settings struct {
	openMPI, mpich, only string
	rounds               int
	brief                bool
}

func main() {
	var s settings
	flag.StringVar(&s.openMPI, "openmpi", "", "the `prefix` of Open MPI")
	flag.StringVar(&s.mpich, "mpich", "", "the `prefix` of MPICH")
	flag.StringVar(&s.only, "only", "", "run only the rows whose work or way contains this `text`")
	flag.IntVar(&s.rounds, "rounds", 7, "how often to run each program; the table has the medians")
	flag.BoolVar(&s.brief, "brief", false, "run a hundredth of the iterations, to check the data and not the time")
	flag.Parse()
	if flag.NArg() > 0 || s.rounds < 1 || s.openMPI+s.mpich == "" {
		fmt.Fprintln(os.Stderr, "compare: give -openmpi or -mpich, at least one round, and no arguments")
		flag.Usage()
		os.Exit(2)
	}
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func (s settings) run() (err error) {
	chosen := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return !strings.Contains(c.label+" "+string(c.way), s.only) })
	if len(chosen) == 0 {
		return fmt.Errorf("no row contains %q", s.only)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "compare-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	systems, err := build(ctx, dir, s.openMPI, s.mpich)
	if err != nil {
		return err
	}

	fmt.Print(header(systems))
	for _, c := range chosen {
		if s.brief && c.iterations != launch {
			c.iterations = max(c.iterations/100, 2)
		}
		times := make([][]float64, len(systems))
		for range s.rounds {
			for i, system := range systems {
				if !system.takes(c) {
					continue
				}
				micros, err := system.measure(ctx, c)
				if err != nil {
					return err
				}
				times[i] = append(times[i], micros)
			}
		}
		fmt.Print(row(c, times))
	}
	return nil
}
