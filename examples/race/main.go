// Race finds a message race by simulation, repeats it, and tries the fix.
//
//	go run ./examples/race
//	go test ./examples/race -racy
//
// Two workers count primes for a collector (count.go). The message that stops the
// collector can overtake a count, though not while all ranks are in one process.
// The program searches the seeds of package mpisim for a run in which it does.
// The second command does that with mpitest.Explore, and fails as it should.
//
// The exit status is 1 if no seed finds the race, or if one finds fault with the fix.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

const seeds = 300

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "race:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	if err := mpi.Run(ctx, ranks, checked(mpi.Send)); err != nil {
		return err
	}
	seed, found := search(ctx, mpi.Send)
	if found == nil {
		return errors.New("no seed finds the race")
	}
	again := simulate(ctx, seed, mpi.Send)
	if seed, err := search(ctx, mpi.Ssend); err != nil {
		return fmt.Errorf("with Ssend, under seed %d: %w", seed, err)
	}
	_, err := fmt.Fprintf(out, "Send, a real run: right\nSend, seed %d: %v\nSend, seed %[1]d again: %[3]v\nSsend, %d seeds: right\n",
		seed, found, again, seeds)
	return err
}

// search returns the first seed that fails, and its error.
func search(ctx context.Context, send sender) (seed uint64, err error) {
	for seed < seeds && err == nil {
		seed++
		err = simulate(ctx, seed, send)
	}
	return seed, err
}

func simulate(ctx context.Context, seed uint64, send sender) error {
	_, err := mpisim.Run(ctx, mpisim.Config{Ranks: ranks, Seed: seed}, checked(send))
	return err
}

// checked returns the body of a job that fails if its total is wrong.
func checked(send sender) func(*mpi.Comm) error {
	return func(world *mpi.Comm) error {
		total, err := countPrimes(world, send)
		if err == nil && world.Rank() == collector && total != primes {
			return fmt.Errorf("counted %d primes, not %d", total, primes)
		}
		return err
	}
}
