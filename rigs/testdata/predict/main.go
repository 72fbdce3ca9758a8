// Predict runs a workload, and prints the time of each round by the job's
// clock, which is virtual under mpirun-go --simulate.
//
//	predict WORKLOAD BYTES ROUNDS
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// Each workload returns a function that runs one round.
var workloads = map[string]func(world *mpi.Comm, bytes int) func() error{
	"ping-pong":           pingPong,
	"halo-receives-first": func(world *mpi.Comm, bytes int) func() error { return halo(world, bytes, false) },
	"halo-sends-first":    func(world *mpi.Comm, bytes int) func() error { return halo(world, bytes, true) },
	"allreduce":           allreduce,
}

// warmUp rounds let TCP connect and leave its slow start.
const warmUp = 2

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		var name string
		var bytes, rounds int
		if _, err := fmt.Sscan(strings.Join(os.Args[1:], " "), &name, &bytes, &rounds); err != nil {
			return err
		}
		round := workloads[name](world, bytes)
		var times []time.Duration
		for range warmUp + rounds {
			elapsed, err := measure(world, round)
			if err != nil {
				return err
			}
			times = append(times, elapsed)
		}
		if world.Rank() > 0 {
			return nil
		}
		_, err := fmt.Println(strings.Trim(fmt.Sprint(times[warmUp:]), "[]"))
		return err
	})
}

// measure runs a round after a barrier, and returns the slowest rank's time.
func measure(world *mpi.Comm, round func() error) (time.Duration, error) {
	if err := world.Barrier(); err != nil {
		return 0, err
	}
	start := world.Now()
	if err := round(); err != nil {
		return 0, err
	}
	return mpi.AllreduceValue(world, world.Now().Sub(start), mpi.Max)
}

func pingPong(world *mpi.Comm, bytes int) func() error {
	buf, peer := make([]byte, bytes), 1-world.Rank()
	return func() (err error) {
		for turn := 0; turn < 2 && err == nil; turn++ {
			if turn == world.Rank() {
				err = mpi.Send(world, buf, peer, 0)
			} else {
				_, err = mpi.Recv(world, buf, peer, 0)
			}
		}
		return err
	}
}

// halo exchanges a face with each of four neighbours, on a periodic grid of three columns.
func halo(world *mpi.Comm, bytes int, sendsFirst bool) func() error {
	const columns = 3
	rows, row, column := world.Size()/columns, world.Rank()/columns, world.Rank()%columns
	at := func(row, column int) int { return (row+rows)%rows*columns + (column+columns)%columns }
	neighbours := []int{at(row-1, column), at(row+1, column), at(row, column-1), at(row, column+1)}
	face, ghosts := make([]byte, bytes), make([]byte, len(neighbours)*bytes)
	first := func(side int) mpi.Request {
		return mpi.Irecv(world, ghosts[side*bytes:][:bytes], neighbours[side], side^1)
	}
	second := func(side int) mpi.Request { return mpi.Isend(world, face, neighbours[side], side) }
	if sendsFirst {
		first, second = second, first
	}
	return func() error {
		return mpi.WaitAll(first(0), first(1), first(2), first(3), second(0), second(1), second(2), second(3))
	}
}

func allreduce(world *mpi.Comm, bytes int) func() error {
	send, recv := make([]float64, bytes/8), make([]float64, bytes/8)
	return func() error { return mpi.Allreduce(world, send, recv, mpi.Sum) }
}
