// Command transport plugs in a transport of its own, over Unix sockets, and
// passes a token round a ring with it.
//
//	mpirun-go -n 3 --ranks-per-process 1 ./examples/transport
//
// The transport is whole but plain: it has no heartbeats, so it notices a peer
// that ends and not one that is stopped, and waiting ranks cannot poll it.
package main

import (
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	mpi.Main(ring, mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"))
}

func ring(world *mpi.Comm) error {
	right, left := (world.Rank()+1)%world.Size(), (world.Rank()+world.Size()-1)%world.Size()
	token := []int{world.Rank()}
	if _, err := mpi.Sendrecv(world, token, right, 0, token, left, 0); err != nil {
		return err
	}
	_, err := fmt.Fprintf(world.Stdout(), "rank %d got %d over %s\n", world.Rank(), token[0], world.Route(left)[0].Transport)
	return err
}
