// Bfs is the Search benchmark of Graph 500. It generates a Kronecker graph, searches it breadth first
// from 64 random vertices, validates each tree, and reports the traversed edges per second (TEPS).
//
//	go run ./cmd/mpirun-go -n 4 ./benchmarks/bfs -scale 16
//
// The vertices are dealt to the ranks in turn (partition.go). Each level of a search is one
// mpi.Exchange of the edges that leave the frontier, and one Allreduce that tells when to stop
// (search.go). Any number of ranks will do, and neither the graph nor the search keys depend on it.
//
// Validation is not timed. It checks the specification's five rules against the generator's list of
// edges:
//
//   - The parents form a tree.
//   - Each edge of the tree descends one level.
//   - No edge of the graph skips a level.
//   - The tree spans the root's component.
//   - Each edge of the tree is in the graph.
//
// The flags are:
//
//	-scale N       the graph has 2^N vertices, for N from 1 to 40 (default 14)
//	-edgefactor N  edges for each vertex, from 1 to 1024 (default 16)
//	-seed N        selects the graph and the search keys (default 1)
//
// The exit status is 1 if validation fails, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/mpigo/mpigo/benchmarks/internal/npb"
	"github.com/mpigo/mpigo/mpi"
)

func main() {
	p, err := parseFlags(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case err != nil:
		fmt.Fprintf(os.Stderr, "bfs: %v\n%s", err, usage)
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, p, search) })
	}
}

// run is the body of every rank, with search as the timed kernel. Only rank 0 prints.
func run(world *mpi.Comm, p problem, search func(g *graph, root vertex) (tree, error)) error {
	edges := p.generate(world.Rank(), world.Size())
	r := report{problem: p, ranks: world.Size()}
	var g *graph
	var err error
	r.construction, err = npb.Time(world, func() (err error) {
		g, err = newGraph(world, edges)
		return err
	})
	if err != nil {
		return err
	}
	keys, err := sampleKeys(g, p)
	if err != nil {
		return err
	}

	for _, root := range keys {
		var t tree
		elapsed, err := npb.Time(world, func() (err error) {
			t, err = search(g, root)
			return err
		})
		if err != nil {
			return err
		}
		traversed, err := validate(t, edges)
		if err != nil {
			return fmt.Errorf("validating the search from vertex %d: %w", root, err)
		}
		r.seconds, r.edges = append(r.seconds, elapsed.Seconds()), append(r.edges, float64(traversed))
	}
	if world.Rank() != 0 {
		return nil
	}
	_, err = io.WriteString(world.Stdout(), r.String())
	return err
}
