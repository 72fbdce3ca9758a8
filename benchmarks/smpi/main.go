// Smpi compares package mpisim with SimGrid's SMPI. Each host has one rank and a full-duplex link of 1
// GB/s, and hosts are 10 µs apart.
//
//	go run ./benchmarks/smpi [accuracy|speed|memory]
//
// The modes are:
//
//   - accuracy, the default, prints the virtual times that both predict. It fails if they differ by
//     more than 5%. For the cases in which the two protocols differ, it checks that only with both
//     simulators set to send every message at once.
//   - speed prints how long both take to simulate 10 allreduces on 4,096 hosts. It fails unless mpisim
//     is 10 times as fast.
//   - memory prints what mpisim needs for those allreduces on 100,000 hosts. It fails above 4 GiB.
//
// SMPI runs a C twin of each workload, with the same allreduce algorithm. Its settings (peer.go) are
// network/model:CM02, no cross traffic, no TCP window, no time for computing, correction factors of 1,
// and -no-privatize, which makes it faster.
//
// The first two modes need smpicc and smpirun on PATH; Debian has them in libsimgrid-dev. The exit
// status is 1 after a failure.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

var comparisons = map[string]func(context.Context, io.Writer) error{
	"accuracy": withSMPI(compareAccuracy),
	"speed":    withSMPI(compareSpeed),
	"memory":   measureMemory,
}

func main() {
	name := "accuracy"
	if len(os.Args) > 1 {
		name = os.Args[1]
	}
	if len(os.Args) > 2 || comparisons[name] == nil {
		fmt.Fprintln(os.Stderr, "usage: smpi [accuracy|speed|memory]")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := comparisons[name](ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "smpi:", err)
		os.Exit(1)
	}
}
