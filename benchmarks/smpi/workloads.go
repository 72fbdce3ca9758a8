package main

import (
	"context"
	"errors"
	"time"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

var platform = mpisim.Platform{Latency: 10 * time.Microsecond, Bandwidth: 1e9}

// A task is some rounds of a workload, with one rank on each host.
type task struct {
	workload             string
	hosts, bytes, rounds int
	algorithm            algorithm // of an allreduce
	eager                bool      // a message of up to 1 MiB leaves at once, with no handshake
}

// An algorithm has a name in each simulator.
type algorithm struct{ ours, smpi string }

var (
	recursiveDoubling = algorithm{"recursive_doubling", "rdb"}
	rabenseifner      = algorithm{"rabenseifner", "rab_rdb"}
	logicalRing       = algorithm{"ring", "lr"}
)

// twin/twin.c has the same workloads.
var workloads = map[string]func(task, *mpi.Comm) error{
	"ping-pong": task.pingPong,
	"incast":    task.incast,
	"ring":      task.ring,
	"allreduce": task.allreduce,
}

// simulate returns the task's virtual time under mpisim.
func (t task) simulate(ctx context.Context) (time.Duration, error) {
	var opts []mpi.Option
	if t.eager {
		opts = append(opts, mpi.WithParam("eager_limit", "1MiB"))
	}
	if t.algorithm.ours != "" {
		opts = append(opts, mpi.WithParam("coll_allreduce", t.algorithm.ours))
	}
	body := func(world *mpi.Comm) error { return workloads[t.workload](t, world) }
	result, err := mpisim.Run(ctx, mpisim.Config{Ranks: t.hosts, Platform: platform}, body, opts...)
	return result.Elapsed, err
}

func (t task) pingPong(world *mpi.Comm) (err error) {
	buf, peer := make([]byte, t.bytes), 1-world.Rank()
	for turn := 0; turn < 2*t.rounds && err == nil; turn++ {
		if turn%2 == world.Rank() {
			err = mpi.Send(world, buf, peer, 0)
		} else {
			_, err = mpi.Recv(world, buf, peer, 0)
		}
	}
	return err
}

// incast has all other ranks send to the last.
func (t task) incast(world *mpi.Comm) (err error) {
	senders := world.Size() - 1
	if world.Rank() < senders {
		buf := make([]byte, t.bytes)
		for round := 0; round < t.rounds && err == nil; round++ {
			err = mpi.Send(world, buf, senders, 0)
		}
		return err
	}
	buf, requests := make([]byte, senders*t.bytes), make([]mpi.Request, senders)
	for round := 0; round < t.rounds && err == nil; round++ {
		for source := range senders {
			requests[source] = mpi.Irecv(world, buf[source*t.bytes:][:t.bytes], source, 0)
		}
		err = mpi.WaitAll(requests...)
	}
	return err
}

func (t task) ring(world *mpi.Comm) (err error) {
	send, recv := make([]byte, t.bytes), make([]byte, t.bytes)
	right, left := (world.Rank()+1)%world.Size(), (world.Rank()+world.Size()-1)%world.Size()
	for round := 0; round < t.rounds && err == nil; round++ {
		_, err = mpi.Sendrecv(world, send, right, 0, recv, left, 0)
	}
	return err
}

func (t task) allreduce(world *mpi.Comm) error {
	count := t.bytes / 8
	send, recv := make([]float64, count), make([]float64, count)
	for round := range t.rounds {
		send[count-1] = float64(round + 1)
		if err := mpi.Allreduce(world, send, recv, mpi.Sum); err != nil {
			return err
		}
		if recv[count-1] != send[count-1]*float64(world.Size()) {
			return errors.New("the sum is wrong")
		}
	}
	return nil
}
