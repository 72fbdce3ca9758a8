package main

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// A workload is one rank's part in a test.
type workload struct {
	iterate    func() error
	operations int // in one iteration
	correct    func() bool
}

func (w *workload) repeat(iterations int) error {
	for range iterations {
		if err := w.iterate(); err != nil {
			return err
		}
	}
	return nil
}

var tests = map[string]func(world *mpi.Comm, size int) (*workload, error){
	"latency": latency, "stream": stream, "allreduce": allreduce, "allgather": allgather, "barrier": barrier,
}

var errPair = errors.New("this test takes 2 ranks")

// filled returns the bytes that a rank sends. Writing them also gives the
// buffer pages of its own, rather than the kernel's one page of zeros.
func filled(size, rank int) []byte { return bytes.Repeat([]byte{byte(rank + 1)}, size) }

func latency(world *mpi.Comm, size int) (*workload, error) {
	if world.Size() != 2 {
		return nil, errPair
	}
	rank, peer := world.Rank(), 1-world.Rank()
	send, recv := filled(size, rank), filled(size, rank)
	return &workload{
		iterate: func() error {
			if rank == 0 {
				if err := mpi.Send(world, send, peer, 0); err != nil {
					return err
				}
			}
			if _, err := mpi.Recv(world, recv, peer, 0); err != nil || rank == 0 {
				return err
			}
			return mpi.Send(world, send, peer, 0)
		},
		operations: 2,
		correct:    func() bool { return bytes.Equal(recv, filled(size, peer)) },
	}, nil
}

func stream(world *mpi.Comm, size int) (*workload, error) {
	if world.Size() != 2 {
		return nil, errPair
	}
	const window = 64
	rank, requests := world.Rank(), make([]mpi.Request, window)
	buf := filled(window*size, rank)
	return &workload{
		iterate: func() error {
			for i := range requests {
				if part := buf[i*size:][:size]; rank == 0 {
					requests[i] = mpi.Isend(world, part, 1, 0)
				} else {
					requests[i] = mpi.Irecv(world, part, 0, 0)
				}
			}
			if err := mpi.WaitAll(requests...); err != nil {
				return err
			}
			if rank == 1 {
				return mpi.Send[byte](world, nil, 0, 1)
			}
			_, err := mpi.Recv[byte](world, nil, 1, 1)
			return err
		},
		operations: window,
		correct:    func() bool { return bytes.Count(buf, filled(1, 0)) == len(buf) },
	}, nil
}

func allreduce(world *mpi.Comm, size int) (*workload, error) {
	send := slices.Repeat([]float64{float64(world.Rank() + 1)}, size/8)
	recv, sum := slices.Repeat([]float64{-1}, size/8), float64(world.Size()*(world.Size()+1)/2)
	return &workload{
		iterate:    func() error { return mpi.Allreduce(world, send, recv, mpi.Sum) },
		operations: 1,
		correct:    func() bool { return !slices.ContainsFunc(recv, func(x float64) bool { return x != sum }) },
	}, nil
}

func allgather(world *mpi.Comm, size int) (*workload, error) {
	send, recv := filled(size, world.Rank()), filled(world.Size()*size, -2)
	return &workload{
		iterate:    func() error { return mpi.Allgather(world, send, recv) },
		operations: 1,
		correct: func() bool {
			for rank := range world.Size() {
				if !bytes.Equal(recv[rank*size:][:size], filled(size, rank)) {
					return false
				}
			}
			return true
		},
	}, nil
}

func barrier(world *mpi.Comm, _ int) (*workload, error) {
	return &workload{iterate: world.Barrier, operations: 1, correct: func() bool { return true }}, nil
}
