// Mg is the multigrid kernel of the NAS Parallel Benchmarks. It takes four V-cycles toward the solution
// of Poisson's equation on a periodic cube. The root mean square of the residual must equal NASA's
// value, which is in problem.go, to a relative error of 1e-8.
//
//	go run ./cmd/mpirun-go -n 4 ./benchmarks/mg -class A
//
// The ranks form a three-dimensional grid (grid.go), and each keeps one block of every level, down to
// 2³ points (block.go). Blocks may differ in size, so any number of ranks will do, even more than the
// points of a level.
//
// A halo exchange is one NeighborAlltoallView for each axis (halo.go), where NASA's code packs the
// faces and sends them point to point. Each axis also sends what the axes before it have delivered,
// which fills the edges and corners. On a coarse level some ranks have no points. So each level has a
// Graph communicator for each axis, in which a rank receives from the owners of the points beside its
// block.
//
// The class is S, W or A, and S by default. The exit status is 1 if verification fails, and 2 for a bad
// command line.
package main

import (
	"fmt"

	"github.com/mpigo/mpigo/benchmarks/internal/npb"
	"github.com/mpigo/mpigo/mpi"
)

func main() { npb.Main("mg", run) }

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, class npb.Class) error {
	p := problems[class]
	g, err := newGrid(world)
	if err != nil {
		return err
	}
	defer g.free()
	s, err := newSolver(g, p.edge)
	if err != nil {
		return err
	}

	// The rules allow one untimed iteration, which here also opens the connections.
	if _, err := s.solve(1); err != nil {
		return err
	}
	var norm float64
	elapsed, err := npb.Time(world, func() (err error) {
		norm, err = s.solve(iterations)
		return err
	})
	if err != nil || world.Rank() != 0 {
		return err
	}

	const heading = " NAS Parallel Benchmarks -- MG Benchmark\n\n Grid of ranks: %d x %d x %d\n L2 Norm is %20.13E\n"
	if _, err := fmt.Fprintf(world.Stdout(), heading, g.lines[0].Size(), g.lines[1].Size(), g.lines[2].Size(), norm); err != nil {
		return err
	}
	return npb.Report{
		Name: "MG", Class: class, Size: cube(p.edge), Iterations: iterations, Ranks: world.Size(),
		Elapsed: elapsed, Operations: p.operations(), OperationType: "floating point",
		Checks: []npb.Check{{Name: "the norm", Got: norm, Want: p.norm, Tolerance: tolerance}},
	}.Print(world.Stdout())
}
