package main

import (
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// base is also where the start-up test counts from.
var base = time.Now()

// A clock is that of a job. The zero value is the real one.
//
// It uses Comm.Now only in a simulation. In a real job that reads two clocks, as time.Now does, where MPI_Wtime and
// time.Since read one. The difference would show in the tests that time each iteration alone.
type clock struct {
	simulated *mpi.Comm // or nil
	origin    time.Time // of its virtual time
}

func clockOf(world *mpi.Comm) clock {
	if world.Route(0)[0].Transport == "simulated" {
		return clock{world, world.Now()}
	}
	return clock{}
}

func (c *clock) now() time.Duration {
	if c.simulated != nil {
		return c.simulated.Now().Sub(c.origin)
	}
	return time.Since(base)
}

// spin keeps the core busy outside the library for at least d, and returns for how long.
func (c *clock) spin(d time.Duration) (spent time.Duration) {
	if c.simulated != nil {
		_ = c.simulated.Sleep(d) // if the job has failed, the next call says so
		return d
	}
	for start := c.now(); spent < d; {
		spent = c.now() - start
	}
	return spent
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
