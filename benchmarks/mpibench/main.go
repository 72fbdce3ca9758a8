package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "-serve" {
		mpi.Main(func(world *mpi.Comm) error { return serve(world, os.Args[2]) })
		return
	}
	c, err := parse(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage())
	case err != nil:
		fmt.Fprintf(os.Stderr, "mpibench: %v\n\"mpibench -h\" lists the tests and the flags.\n", err)
		os.Exit(2)
	default:
		mpi.Main(c.run)
	}
}
