// Cg is the conjugate gradient kernel of the NAS Parallel Benchmarks. It estimates an eigenvalue, zeta,
// of a random sparse symmetric matrix by 15 inverse iterations, each with 25 steps of conjugate
// gradients. Zeta must equal NASA's value, which is in problem.go, to a relative error of 1e-10.
//
//	go run ./cmd/mpirun-go -n 4 ./benchmarks/cg -class A
//
// The ranks form the squarest grid that uses them all (grid.go): 12 ranks make 4 x 3, and a prime
// number makes one column. Each rank keeps one block of the matrix (generate.go) and one piece of each
// vector. Vectors are padded with zeros to equal pieces, so any number of ranks will do. NASA's code
// needs a power of two, and repeats the vectors down each column of the grid.
//
// A step is an Allgather along the grid's columns, a local product, a ReduceScatter along its rows, and
// two Allreduces of one number. NASA's code exchanges point-to-point messages instead. Every rank draws
// the whole random sequence to find its block, so the setup, which is not timed, does not scale.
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

func main() { npb.Main("cg", run) }

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, class npb.Class) error {
	p := problems[class]
	g, err := newGrid(world, p.order)
	if err != nil {
		return err
	}
	defer g.free()
	s := newSolver(g, p)

	// The rules allow one untimed iteration, which here also opens the connections.
	if _, err := s.estimate(1); err != nil {
		return err
	}
	var history []estimate
	elapsed, err := npb.Time(world, func() (err error) {
		history, err = s.estimate(iterations)
		return err
	})
	if err != nil || world.Rank() != 0 {
		return err
	}

	if err := printHistory(world.Stdout(), g, history); err != nil {
		return err
	}
	return npb.Report{
		Name: "CG", Class: class, Size: int64(p.order), Iterations: iterations, Ranks: world.Size(),
		Elapsed: elapsed, Operations: p.operations(), OperationType: "floating point",
		Checks: []npb.Check{{Name: "zeta", Got: history[iterations-1].zeta, Want: p.zeta, Tolerance: tolerance}},
	}.Print(world.Stdout())
}

func printHistory(w io.Writer, g *grid, history []estimate) error {
	text := fmt.Sprintf(" NAS Parallel Benchmarks -- CG Benchmark\n\n Grid of ranks: %d x %d\n\n", g.rows, g.columns) +
		fmt.Sprintf(" %9s %22s %19s\n", "iteration", "||r||", "zeta")
	for i, e := range history {
		text += fmt.Sprintf(" %9d %22.14E %19.13f\n", i+1, e.residual, e.zeta)
	}
	_, err := io.WriteString(w, text)
	return err
}
