package mpi_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A rank that is timed with Now, and whose work is a Sleep, gives a useful figure in a simulated job too.
func ExampleComm_Sleep() {
	const work = 5 * time.Millisecond
	err := mpi.Run(context.Background(), 1, func(world *mpi.Comm) error {
		start := world.Now()
		if err := world.Sleep(work); err != nil {
			return err
		}
		fmt.Println(world.Now().Sub(start) >= work)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: true
}
