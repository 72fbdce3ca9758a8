package main

import "github.com/mpigo/mpigo/mpi"

const root = 0

func barrier(j *job, _ int) *workload { return &workload{operations: 1, iterate: j.world.Barrier} }

func bcast(j *job, size int) *workload {
	buffer := j.arena.take(size)
	w := &workload{operations: 1, iterate: func() error { return mpi.Bcast(j.world, buffer, root) }}
	if blocks := []block{{data: buffer, sender: root}}; j.rank == root {
		w.sends = blocks
	} else {
		w.receives = blocks
	}
	return w
}

// sum returns a workload that lacks only its call.
func sum(j *job, size int) (w *workload, send, recv []float64) {
	mine := block{data: j.arena.take(size), weight: float64(j.rank + 1)}
	total := block{data: j.arena.take(size), weight: float64(j.ranks) * float64(j.ranks+1) / 2}
	return &workload{operations: 1, sends: []block{mine}, receives: []block{total}}, floats(mine.data), floats(total.data)
}

func reduce(j *job, size int) *workload {
	w, send, recv := sum(j, size)
	if j.rank != root {
		w.receives = nil
	}
	w.iterate = func() error { return mpi.Reduce(j.world, send, recv, mpi.Sum, root) }
	return w
}

func allreduce(j *job, size int) *workload {
	w, send, recv := sum(j, size)
	w.iterate = func() error { return mpi.Allreduce(j.world, send, recv, mpi.Sum) }
	return w
}

func iallreduce(j *job, size int) *workload {
	w, send, recv := sum(j, size)
	w.iterate = func() error {
		request := mpi.Iallreduce(j.world, send, recv, mpi.Sum)
		if w.compute > 0 {
			w.computed = w.spin(w.compute)
		}
		_, err := request.Wait()
		return err
	}
	return w
}

// fromEach cuts recv into a block from each rank.
func fromEach(recv []byte, ranks, position int) []block {
	blocks, size := make([]block, ranks), len(recv)/ranks
	for sender := range blocks {
		blocks[sender] = block{data: recv[sender*size:][:size], sender: sender, position: position}
	}
	return blocks
}

func allgather(j *job, size int) *workload {
	send, recv := j.arena.take(size), j.arena.take(j.ranks*size)
	return &workload{
		operations: 1, sends: []block{{data: send, sender: j.rank}}, receives: fromEach(recv, j.ranks, 0),
		iterate: func() error { return mpi.Allgather(j.world, send, recv) },
	}
}

func alltoall(j *job, size int) *workload {
	send, recv := j.arena.take(j.ranks*size), j.arena.take(j.ranks*size)
	return &workload{
		operations: 1, sends: []block{{data: send, sender: j.rank}}, receives: fromEach(recv, j.ranks, j.rank*size),
		iterate: func() error { return mpi.Alltoall(j.world, send, recv) },
	}
}
