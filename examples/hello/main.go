// Hello prints a greeting from every rank, in no particular order.
//
//	go run ./cmd/mpirun-go -n 4 ./examples/hello
package main

import (
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

func main() { mpi.Main(hello) }

func hello(world *mpi.Comm) error {
	_, err := fmt.Fprintf(world.Stdout(), "Hello from rank %d of %d on %s\n",
		world.Rank(), world.Size(), world.Hostname())
	return err
}
