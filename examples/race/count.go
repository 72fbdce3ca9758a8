package main

import "github.com/mpigo/mpigo/mpi"

const (
	ranks     = 3
	collector = 0 // adds up what the others count
	leader    = 1 // is the worker that tells it when to stop

	limit  = 1000
	primes = 168 // below limit
)

const (
	tagCount = iota
	tagDone
	tagStop
)

// A sender is how a worker sends its count: mpi.Send, which has the race, or mpi.Ssend.
type sender func(c *mpi.Comm, buf []int, dest, tag int) error

// countPrimes returns on the collector how many are below limit.
func countPrimes(world *mpi.Comm, send sender) (int, error) {
	if world.Rank() == collector {
		return collect(world)
	}
	return 0, work(world, send)
}

// collect takes counts from anyone until it is told to stop.
func collect(world *mpi.Comm) (total int, err error) {
	for count := []int{0}; ; total += count[0] {
		status, err := mpi.Recv(world, count, mpi.AnySource, mpi.AnyTag)
		if err != nil || status.Tag == tagStop {
			return total, err
		}
	}
}

// work sends the count of the caller's share. The leader stops the collector once all workers have sent theirs.
//
// That is the race. When Send returns, its message may still be under way, and MPI keeps the order
// of messages only if they have one sender. Ssend returns when the collector has matched the message.
func work(world *mpi.Comm, send sender) error {
	workers := world.Size() - 1
	count := 0
	for n := limit * (world.Rank() - 1) / workers; n < limit*world.Rank()/workers; n++ {
		if isPrime(n) {
			count++
		}
	}
	if err := send(world, []int{count}, collector, tagCount); err != nil {
		return err
	}
	if world.Rank() != leader {
		return mpi.Send[int](world, nil, leader, tagDone)
	}
	for worker := leader + 1; worker < world.Size(); worker++ {
		if _, err := mpi.Recv[int](world, nil, worker, tagDone); err != nil {
			return err
		}
	}
	return mpi.Send[int](world, nil, collector, tagStop)
}

func isPrime(n int) bool {
	for d := 2; d*d <= n; d++ {
		if n%d == 0 {
			return false
		}
	}
	return n >= 2
}
