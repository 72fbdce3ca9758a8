// Training fits a small neural network by data-parallel gradient descent, and
// checks its weights against those of a serial run.
//
//	go run ./cmd/mpirun-go -n 4 ./examples/training
//
// Every rank has the whole network and a share of each batch. As soon as
// backpropagation has a layer's gradient, an Iallreduce starts to sum it in place,
// while the rank goes on to the layer below (train.go).
//
// The flags are:
//
//	-steps N  batches to learn from, from 1 to 10000 (default 500)
//	-width N  units in each hidden layer, from 1 to 1024 (default 32)
//
// The exit status is 1 if the weights are wrong, and 2 for a bad command line.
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
		fmt.Fprintf(os.Stderr, "training: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only rank 0 prints.
func run(world *mpi.Comm, cfg config) error {
	start := world.Now()
	net, err := train(cfg, world.Rank(), world.Size(), sumOver(world))
	if err != nil {
		return err
	}
	elapsed := world.Now().Sub(start)

	if err := checkReplicas(world, net); err != nil || world.Rank() != 0 {
		return err
	}
	gap, err := checkAgainstSerial(cfg, net)
	if err != nil {
		return err
	}
	unseen := draw(cfg.steps, 0, batchSize)
	report := fmt.Sprintf("trained  %d weights on %d ranks in %d steps, %.2f s\n",
		len(net.weights()), world.Size(), cfg.steps, elapsed.Seconds()) +
		fmt.Sprintf("loss     from %.4f to %.4f\n", newNetwork(cfg.width).loss(unseen), net.loss(unseen)) +
		fmt.Sprintf("weights  the same on all ranks, and %.1e from a serial run's, within %.1e\n", gap, tolerance)
	_, err = fmt.Fprint(world.Stdout(), report)
	return err
}
