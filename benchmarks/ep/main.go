// Ep is the embarrassingly parallel kernel of the NAS Parallel Benchmarks. It turns pairs of uniform
// random numbers into Gaussian ones, and verifies their sums and their count against NASA's values.
//
//	go run ./cmd/mpirun-go -n 4 ./benchmarks/ep -class A
//
// Each rank jumps to its own stretch of the one random sequence, where NASA's code deals out batches of
// 2^16 pairs. The ranks communicate only to add up their tallies, in one allreduce. Any number of ranks
// will do.
//
// The sums must be right to a relative error of 1e-8, and the count exactly. The sums are signed, as in
// NPB 3.3. problem.go has NASA's values.
//
// The class is S, W or A, and S by default. The exit status is 1 if verification fails, and 2 for a bad
// command line.
package main

import (
	"fmt"
	"io"

	"github.com/mpigo/mpigo/benchmarks/internal/npb"
	"github.com/mpigo/mpigo/mpi"
)

func main() { npb.Main("ep", run) }

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, class npb.Class) error {
	p := problems[class]
	var total tally
	elapsed, err := npb.Time(world, func() (err error) {
		total, err = sampleAll(world, p.pairs)
		return err
	})
	if err != nil || world.Rank() != 0 {
		return err
	}

	if err := printTally(world.Stdout(), total); err != nil {
		return err
	}
	return npb.Report{
		Name: "EP", Class: class, Size: 2 * p.pairs, Ranks: world.Size(),
		Elapsed: elapsed, Operations: float64(2 * p.pairs), OperationType: "Random numbers generated",
		Checks: []npb.Check{
			{Name: "the sum of X", Got: total.SumX, Want: p.sumX, Tolerance: tolerance},
			{Name: "the sum of Y", Got: total.SumY, Want: p.sumY, Tolerance: tolerance},
			{Name: "the number of Gaussian pairs", Got: float64(total.accepted()), Want: float64(p.accepted)},
		},
	}.Print(world.Stdout())
}

func printTally(w io.Writer, t tally) error {
	text := " NAS Parallel Benchmarks -- EP Benchmark\n\n" +
		fmt.Sprintf(" No. Gaussian Pairs = %15d\n", t.accepted()) +
		fmt.Sprintf(" Sums = %25.15E %25.15E\n Counts:\n", t.SumX, t.SumY)
	for annulus, count := range t.Counts {
		text += fmt.Sprintf(" %3d %14d\n", annulus, count)
	}
	_, err := io.WriteString(w, text)
	return err
}
