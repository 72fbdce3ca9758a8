// Smpi compares package mpisim with SimGrid's SMPI, on hosts with full-duplex
// links of 1 GB/s that are 10 µs apart.
//
//	go run ./benchmarks/smpi [accuracy|speed|memory]
//
// accuracy, the default, prints the virtual times of both. speed prints how
// long both take to simulate 10 allreduces on 4,096 hosts. memory prints what
// mpisim needs for those on 100,000 hosts. The first two need smpicc and
// smpirun on PATH; Debian has them in libsimgrid-dev.
//
// The exit status is 1 if a target is missed.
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
