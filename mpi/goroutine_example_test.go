package mpi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mpigo/mpigo/mpi"
)

// Each rank sends on a second goroutine while it receives.
func ExampleComm_Go() {
	err := mpi.Run(context.Background(), 2, func(world *mpi.Comm) error {
		peer := 1 - world.Rank()
		sender := world.Go(func() error {
			return mpi.SendValue(world, fmt.Sprint("from rank ", world.Rank()), peer, 0)
		})
		text, _, err := mpi.RecvValue[string](world, peer, 0)
		if err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(text)
		}
		return mpi.WaitAll(sender)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: from rank 1
}
