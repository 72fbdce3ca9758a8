package npb

import (
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// Time starts work on all ranks together, and returns how long the slowest took.
// It is a collective. In a simulated job only communication takes time.
func Time(world *mpi.Comm, work func() error) (time.Duration, error) {
	if err := world.Barrier(); err != nil {
		return 0, err
	}
	start := world.Now()
	if err := work(); err != nil {
		return 0, err
	}
	return mpi.AllreduceValue(world, world.Now().Sub(start), mpi.Max)
}
