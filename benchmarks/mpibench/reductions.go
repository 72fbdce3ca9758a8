package main

import "github.com/mpigo/mpigo/mpi"

// sum returns a workload that lacks only its call. Each rank contributes so many elements. This rank gets count
// of them, from the first'th on, summed over the ranks below a given one.
func (j *job) sum(elements, first, count, below int) (w *workload, send, recv []float64) {
	mine := block{data: j.arena.take(elements * floatSize), weight: float64(j.rank + 1)}
	total := block{data: j.arena.take(count * floatSize), position: first, weight: float64(below) * float64(below+1) / 2}
	w = &workload{sends: []block{mine}}
	if below > 0 {
		w.receives = []block{total}
	}
	return w, floats(mine.data), floats(total.data)
}

// wholeSum is sum, where a rank gets all elements.
func (j *job) wholeSum(size, below int) (w *workload, send, recv []float64) {
	return j.sum(size/floatSize, 0, size/floatSize, below)
}

func reduce(j *job, size int) *workload {
	w, send, recv := j.wholeSum(size, j.ranks)
	if j.rank != root {
		w.receives = nil
	}
	return w.calling(
		func() error { return mpi.Reduce(j.world, send, recv, mpi.Sum, root) },
		func() mpi.Request { return mpi.Ireduce(j.world, send, recv, mpi.Sum, root) })
}

func allreduce(j *job, size int) *workload {
	w, send, recv := j.wholeSum(size, j.ranks)
	return w.calling(
		func() error { return mpi.Allreduce(j.world, send, recv, mpi.Sum) },
		func() mpi.Request { return mpi.Iallreduce(j.world, send, recv, mpi.Sum) })
}

func scan(j *job, size int) *workload {
	w, send, recv := j.wholeSum(size, j.rank+1)
	return w.calling(
		func() error { return mpi.Scan(j.world, send, recv, mpi.Sum) },
		func() mpi.Request { return mpi.Iscan(j.world, send, recv, mpi.Sum) })
}

func exscan(j *job, size int) *workload {
	w, send, recv := j.wholeSum(size, j.rank)
	return w.calling(
		func() error { return mpi.Exscan(j.world, send, recv, mpi.Sum) },
		func() mpi.Request { return mpi.Iexscan(j.world, send, recv, mpi.Sum) })
}

// reduceScatter shares out a sum of the given size. The lower ranks get the elements that remain after equal shares.
func reduceScatter(j *job, size int) *workload {
	share, rest := size/floatSize/j.ranks, size/floatSize%j.ranks
	first := func(rank int) int { return rank*share + min(rank, rest) }
	w, whole, recv := j.sum(size/floatSize, first(j.rank), first(j.rank+1)-first(j.rank), j.ranks)
	send := make([][]float64, j.ranks)
	for rank := range send {
		send[rank] = whole[first(rank):first(rank+1)]
	}
	return w.calling(
		func() error { return mpi.ReduceScatterv(j.world, send, recv, mpi.Sum) },
		func() mpi.Request { return mpi.IreduceScatterv(j.world, send, recv, mpi.Sum) })
}

// reduceScatterBlock leaves out the elements that remain after equal shares, as OSU does.
func reduceScatterBlock(j *job, size int) *workload {
	share := size / floatSize / j.ranks
	w, send, recv := j.sum(share*j.ranks, share*j.rank, share, j.ranks)
	return w.calling(
		func() error { return mpi.ReduceScatter(j.world, send, recv, mpi.Sum) },
		func() mpi.Request { return mpi.IreduceScatter(j.world, send, recv, mpi.Sum) })
}
