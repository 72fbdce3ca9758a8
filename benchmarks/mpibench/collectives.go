package main

import (
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

const root = 0

// calling gives a workload its collective, in both forms.
func (w *workload) calling(blocking func() error, start func() mpi.Request) *workload {
	w.operations, w.iterate, w.start = 1, blocking, start
	return w
}

// withOverlap makes w use the non-blocking form, and work between its start and its wait.
func (w *workload) withOverlap() *workload {
	if w.start == nil { // the set-up has failed
		return w
	}
	w.iterate = func() error {
		request := w.start()
		if w.compute > 0 {
			w.computed = w.spin(w.compute)
		}
		_, err := request.Wait()
		return err
	}
	return w
}

// parts cuts a buffer into n of equal size.
func parts(buffer []byte, n int) [][]byte {
	return mpi.Parts(buffer, slices.Repeat([]int{len(buffer) / n}, n))
}

// views is parts, for the calls that stand for MPI_Alltoallw.
func views(buffer []byte, n int) (all []mpi.View[byte]) {
	for _, part := range parts(buffer, n) {
		all = append(all, mpi.ViewOf(part))
	}
	return all
}

func barrier(j *job, _ int) *workload {
	return new(workload).calling(j.world.Barrier, j.world.Ibarrier)
}

func bcast(j *job, size int) *workload {
	w, buffer := new(workload), j.arena.take(size)
	if blocks := []block{{data: buffer, sender: root}}; j.rank == root {
		w.sends = blocks
	} else {
		w.receives = blocks
	}
	return w.calling(
		func() error { return mpi.Bcast(j.world, buffer, root) },
		func() mpi.Request { return mpi.Ibcast(j.world, buffer, root) })
}

// fromEach returns a buffer with a block from each rank, which lay at a position in what that rank sent.
func (j *job) fromEach(size, position int) (recv []byte, blocks []block) {
	recv = j.arena.take(j.ranks * size)
	for sender, part := range parts(recv, j.ranks) {
		blocks = append(blocks, block{data: part, sender: sender, position: position})
	}
	return recv, blocks
}

// gathering returns a workload that lacks only its call. A rank that does not receive has no recv.
func (j *job) gathering(size int, receives bool) (w *workload, send, recv []byte) {
	send = j.arena.take(size)
	w = &workload{sends: []block{{data: send, sender: j.rank}}}
	if receives {
		recv, w.receives = j.fromEach(size, 0)
	}
	return w, send, recv
}

func gather(j *job, size int) *workload {
	w, send, recv := j.gathering(size, j.rank == root)
	return w.calling(
		func() error { return mpi.Gather(j.world, send, recv, root) },
		func() mpi.Request { return mpi.Igather(j.world, send, recv, root) })
}

func gatherv(j *job, size int) *workload {
	w, send, whole := j.gathering(size, j.rank == root)
	var recv [][]byte
	if j.rank == root {
		recv = parts(whole, j.ranks)
	}
	return w.calling(
		func() error { return mpi.Gatherv(j.world, send, recv, root) },
		func() mpi.Request { return mpi.Igatherv(j.world, send, recv, root) })
}

func allgather(j *job, size int) *workload {
	w, send, recv := j.gathering(size, true)
	return w.calling(
		func() error { return mpi.Allgather(j.world, send, recv) },
		func() mpi.Request { return mpi.Iallgather(j.world, send, recv) })
}

func allgatherv(j *job, size int) *workload {
	w, send, whole := j.gathering(size, true)
	recv := parts(whole, j.ranks)
	return w.calling(
		func() error { return mpi.Allgatherv(j.world, send, recv) },
		func() mpi.Request { return mpi.Iallgatherv(j.world, send, recv) })
}

// scattering returns a workload that lacks only its call. Only the root has a send.
func (j *job) scattering(size int) (w *workload, send, recv []byte) {
	recv = j.arena.take(size)
	w = &workload{receives: []block{{data: recv, sender: root, position: j.rank * size}}}
	if j.rank == root {
		send = j.arena.take(j.ranks * size)
		w.sends = []block{{data: send, sender: root}}
	}
	return w, send, recv
}

func scatter(j *job, size int) *workload {
	w, send, recv := j.scattering(size)
	return w.calling(
		func() error { return mpi.Scatter(j.world, send, recv, root) },
		func() mpi.Request { return mpi.Iscatter(j.world, send, recv, root) })
}

func scatterv(j *job, size int) *workload {
	w, whole, recv := j.scattering(size)
	var send [][]byte
	if j.rank == root {
		send = parts(whole, j.ranks)
	}
	return w.calling(
		func() error { return mpi.Scatterv(j.world, send, recv, root) },
		func() mpi.Request { return mpi.Iscatterv(j.world, send, recv, root) })
}

// toEach returns a workload that lacks only its call, in which every rank has a block for every rank.
func (j *job) toEach(size int) (w *workload, send, recv []byte) {
	send = j.arena.take(j.ranks * size)
	w = &workload{sends: []block{{data: send, sender: j.rank}}}
	recv, w.receives = j.fromEach(size, j.rank*size)
	return w, send, recv
}

func alltoall(j *job, size int) *workload {
	w, send, recv := j.toEach(size)
	return w.calling(
		func() error { return mpi.Alltoall(j.world, send, recv) },
		func() mpi.Request { return mpi.Ialltoall(j.world, send, recv) })
}

func alltoallv(j *job, size int) *workload {
	w, out, in := j.toEach(size)
	send, recv := parts(out, j.ranks), parts(in, j.ranks)
	return w.calling(
		func() error { return mpi.Alltoallv(j.world, send, recv) },
		func() mpi.Request { return mpi.Ialltoallv(j.world, send, recv) })
}

func alltoallw(j *job, size int) *workload {
	w, out, in := j.toEach(size)
	send, recv := views(out, j.ranks), views(in, j.ranks)
	return w.calling(
		func() error { return mpi.AlltoallView(j.world, send, recv) },
		func() mpi.Request { return mpi.IalltoallView(j.world, send, recv) })
}
