// Pool keeps a job's ranks alive between requests, as a service would, and
// gives each request a timeout:
//
//	go run ./examples/pool
//
// A request counts the primes below a limit. The second request is too large
// on purpose: it times out, and the same ranks then serve the third.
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

const ranks = 4

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "pool:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	p := startPool(ranks, countPrimes)
	defer func() { err = errors.Join(err, p.close()) }()
	for _, t := range []struct {
		limit   int
		timeout time.Duration
	}{
		{limit: 1000, timeout: time.Minute},
		{limit: math.MaxInt32, timeout: 20 * time.Millisecond},
		{limit: 10_000, timeout: time.Minute},
	} {
		count, err := p.do(ctx, t.limit, t.timeout)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			_, err = fmt.Fprintf(out, "below %d: timed out\n", t.limit)
		case err == nil:
			_, err = fmt.Fprintf(out, "below %d: %d primes\n", t.limit, count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// countPrimes returns the number of primes below limit. Each rank tests a share of the numbers.
func countPrimes(c *mpi.Comm, limit int) (int, error) {
	ctx, count := c.Context(), 0
	for n := 2 + c.Rank(); n < limit; n += c.Size() {
		// Nothing can interrupt a goroutine that computes, so it must look at the context.
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if isPrime(n) {
			count++
		}
	}
	return mpi.AllreduceValue(c, count, mpi.Sum)
}

func isPrime(n int) bool {
	for d := 2; d <= n/d; d++ {
		if n%d == 0 {
			return false
		}
	}
	return true
}
