// Samplesort sorts keys that are spread over the ranks, and checks the result
// without bringing it to one place.
//
//	go run ./cmd/mpirun-go -n 4 ./examples/samplesort -keys 10000000
//
// No rank knows beforehand how many keys it will get. There are two ways
// to receive an unknown amount (sort.go): a value form, which allocates what
// arrives, and an exchange of counts before Alltoallv, which fills one buffer.
//
// The flag is:
//
//	-keys N  keys in all, from 0 to 1000000000 (default 1000000)
//
// The exit status is 1 if the result is wrong, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	cfg, err := parseFlags(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage())
	case err != nil:
		fmt.Fprintf(os.Stderr, "samplesort: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, cfg config) error {
	keys := draw(world, cfg.keys)
	input := summarize(keys)

	start := world.Now()
	keys, err := sampleSort(world, keys)
	if err != nil {
		return err
	}
	elapsed := world.Now().Sub(start)

	if err := check(world, input, summarize(keys)); err != nil {
		return err
	}
	shares, err := mpi.GatherValue(world, len(keys), 0)
	if err != nil || world.Rank() != 0 {
		return err
	}
	_, err = fmt.Fprintf(world.Stdout(), "sorted  %d keys on %d ranks in %.2f s\nshares  from %d to %d keys\n"+
		"check   in order, with none lost or changed\n",
		cfg.keys, world.Size(), elapsed.Seconds(), slices.Min(shares), slices.Max(shares))
	return err
}

// draw returns the caller's share of total keys. Their distribution is skewed, so
// cutting their range into equal parts would not balance the ranks.
func draw(comm *mpi.Comm, total int) []uint64 {
	// Ranks of one process would share math/rand's top-level generator.
	random := rand.New(rand.NewPCG(1, uint64(comm.Rank())))
	keys := make([]uint64, (total+comm.Rank())/comm.Size())
	for i := range keys {
		keys[i] = random.Uint64() >> random.IntN(32)
	}
	return keys
}
