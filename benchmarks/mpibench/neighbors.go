package main

import "github.com/mpigo/mpigo/mpi"

// sides is the number of neighbours on a ring, which is OSU's default topology.
const sides = 2

// onRing returns a workload in which a rank sends one block to both neighbours, or one to each.
// The function gives it its call.
func (j *job) onRing(size, blocks int, call func(w *workload, ring *mpi.Comm, send, recv []byte) *workload) *workload {
	ring, err := j.world.Cart([]int{j.ranks}, []bool{true})
	if err != nil {
		return failing(err)
	}
	send, recv := j.arena.take(blocks*size), j.arena.take(sides*size)
	w := &workload{sends: []block{{data: send, sender: j.rank}}, free: ring.Free}
	sources, _ := ring.Neighbors()
	for side, part := range parts(recv, sides) {
		opposite := (1 - side) % blocks // what goes ahead arrives from behind
		w.receives = append(w.receives, block{data: part, sender: sources[side], position: opposite * size})
	}
	return call(w, ring, send, recv)
}

func neighborAllgather(j *job, size int) *workload {
	return j.onRing(size, 1, func(w *workload, ring *mpi.Comm, send, recv []byte) *workload {
		return w.calling(
			func() error { return mpi.NeighborAllgather(ring, send, recv) },
			func() mpi.Request { return mpi.IneighborAllgather(ring, send, recv) })
	})
}

func neighborAlltoall(j *job, size int) *workload {
	return j.onRing(size, sides, func(w *workload, ring *mpi.Comm, send, recv []byte) *workload {
		return w.calling(
			func() error { return mpi.NeighborAlltoall(ring, send, recv) },
			func() mpi.Request { return mpi.IneighborAlltoall(ring, send, recv) })
	})
}

func neighborAlltoallv(j *job, size int) *workload {
	return j.onRing(size, sides, func(w *workload, ring *mpi.Comm, out, in []byte) *workload {
		send, recv := parts(out, sides), parts(in, sides)
		return w.calling(
			func() error { return mpi.NeighborAlltoallv(ring, send, recv) },
			func() mpi.Request { return mpi.IneighborAlltoallv(ring, send, recv) })
	})
}

func neighborAlltoallw(j *job, size int) *workload {
	return j.onRing(size, sides, func(w *workload, ring *mpi.Comm, out, in []byte) *workload {
		send, recv := views(out, sides), views(in, sides)
		return w.calling(
			func() error { return mpi.NeighborAlltoallView(ring, send, recv) },
			func() mpi.Request { return mpi.IneighborAlltoallView(ring, send, recv) })
	})
}
