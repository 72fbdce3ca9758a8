// Heat finds the steady temperature of a square plate whose edges are held at
// fixed temperatures, and checks it against the analytic solution.
//
//	go run ./cmd/mpirun-go -n 4 ./examples/heat -png heat.png
//
// Each rank owns a slab of rows. It trades the outermost ones with its
// neighbours (slab.go), and an allreduce decides when to stop (solve.go). The
// field is the same, bit for bit, for any number of ranks, as the printed
// checksum shows. So a run that was killed can go on from its checkpoint
// (checkpoint.go) on another number.
//
// The flags are:
//
//	-size N           grid points along a side, from 8 to 2048 (default 480)
//	-max-iter N       fail if N iterations do not converge (default 20000)
//	-png FILE         write a picture of the field, one pixel for each point
//	-checkpoint FILE  start from this .npy file if it exists, and save it every 100 iterations
//
// The exit status is 1 if the solve does not converge, the answer is wrong or
// a file cannot be read or written, and 2 for a bad command line.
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
		fmt.Fprintf(os.Stderr, "heat: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only rank 0 prints or draws.
func run(world *mpi.Comm, cfg config) error {
	if world.Rank() == 0 && cfg.png != "" {
		if err := checkWritable(cfg.png); err != nil {
			return err
		}
	}

	line, err := world.Cart([]int{min(world.Size(), cfg.size)}, nil)
	if line == nil { // an error, or there are more ranks than rows
		return err
	}
	s := newSlab(line, cfg.size)
	s.checkpoint = cfg.checkpoint
	restarted, err := s.restore()
	if err != nil {
		return err
	}
	start := world.Now()
	bar := startProgress(world, os.Stderr)
	iterations, err := solve(s, cfg.maxIter, bar.update)
	bar.stop()
	if err != nil {
		return err
	}
	elapsed := world.Now().Sub(start)

	f, err := s.gather()
	if err != nil || world.Rank() != 0 {
		return err
	}
	worst, err := f.check()
	if err != nil {
		return err
	}
	report := fmt.Sprintf("grid      %d x %d\n", f.size, f.size) +
		fmt.Sprintf("ranks     %d\n", world.Size()) +
		fmt.Sprintf("solved    in %d iterations, %.2f s\n", iterations, elapsed.Seconds()) +
		fmt.Sprintf("error     %.2e against the analytic solution, within %.2e\n", worst, tolerance(f.size)) +
		fmt.Sprintf("checksum  %s\n", f.checksum())
	if restarted {
		report += fmt.Sprintf("restarted from %s\n", cfg.checkpoint)
	}
	if _, err := fmt.Fprint(world.Stdout(), report); err != nil || cfg.png == "" {
		return err
	}
	return writePNG(cfg.png, draw(f))
}
