// Embed is an ordinary program that runs MPI jobs inside itself, with no
// launcher:
//
//	go run ./examples/embed
//
// It integrates sqrt(r²-x²) from 0 to 1 for several radii r, one job for each,
// and compares the results with the closed form. One radius is too small on
// purpose: its job fails, and the program reports that and carries on.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

const (
	ranks   = 4
	steps   = 1_000_000
	timeout = 30 * time.Second // for each job

	// The midpoint rule is at its worst for r = 1, where the slope at x = 1 is
	// infinite. Even there its error is below steps^-1.5.
	tolerance = 1e-9
)

var errDomain = errors.New("outside the circle")

func main() {
	if err := sweep(context.Background(), os.Stdout, []float64{2, 1.5, 0.9, 1}); err != nil {
		fmt.Fprintln(os.Stderr, "embed:", err)
		os.Exit(1)
	}
}

// sweep prints a line for each radius. It stops at a wrong answer, and at any
// failure but that of a radius below 1.
func sweep(ctx context.Context, out io.Writer, radii []float64) error {
	for _, r := range radii {
		area, err := integrate(ctx, r)
		exact := (math.Sqrt(r*r-1) + r*r*math.Asin(1/r)) / 2

		var failure *mpi.RankError
		var result string
		switch {
		case errors.As(err, &failure) && errors.Is(failure.Err, errDomain) && r < 1:
			result = fmt.Sprintf("rank %d failed, as expected: %v", failure.Rank, failure.Err)
		case err != nil:
			return fmt.Errorf("r = %.1f: %w", r, err)
		case math.Abs(area-exact) <= tolerance:
			result = fmt.Sprintf("area %.8f, as in the closed form", area)
		default:
			return fmt.Errorf("r = %.1f: the area is %v, but should be %v", r, area, exact)
		}
		if _, err := fmt.Fprintf(out, "r = %.1f: %s\n", r, result); err != nil {
			return err
		}
	}
	return nil
}

// integrate runs one job.
func integrate(ctx context.Context, r float64) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// Only rank 0 writes area, and Run returns after every rank has, so it
	// needs no lock.
	var area float64
	err := mpi.Run(ctx, ranks, func(world *mpi.Comm) error {
		total, err := quadrature(world, r)
		if world.Rank() == 0 {
			area = total
		}
		return err
	})
	return area, err
}

// quadrature returns the area on every rank. Each takes a share of the interval.
func quadrature(world *mpi.Comm, r float64) (float64, error) {
	first, end := steps*world.Rank()/world.Size(), steps*(world.Rank()+1)/world.Size()
	var sum float64
	for i := first; i < end; i++ {
		x := (float64(i) + 0.5) / steps
		if x > r {
			// This also releases the ranks that wait in the reduction.
			return 0, fmt.Errorf("x = %.7f is %w", x, errDomain)
		}
		sum += math.Sqrt(r*r - x*x)
	}
	return mpi.AllreduceValue(world, sum/steps, mpi.Sum)
}
