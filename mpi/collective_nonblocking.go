package mpi

import "github.com/mpigo/mpigo/collectives"

// Ibarrier starts a [Comm.Barrier]. The rules below hold for every non-blocking collective.
//
// The collective takes its place in the communicator's order at the call, and its first messages have
// left when the call returns. Several may be in flight. All ranks must use the same form, because a
// non-blocking call does not match a blocking one. The buffers belong to the library until the request
// has completed. The result has the same bits as that of the blocking form.
//
// Wait and Test advance the collective on their caller's goroutine. It also advances while the caller
// computes: after 200 µs without either call, each arrival of its messages starts a goroutine that
// takes the next steps. There is no such delay for messages above 16 KiB, while the rank waits for
// something else, or when ranks outnumber threads. On a host with no spare core, that goroutine runs
// only when Go's scheduler preempts the caller, which takes up to about 10 ms. Calling Test now and
// then is quicker.
//
// A collective that is in flight still completes after [Comm.Free]. The communicator is revoked on all
// ranks if the request is cancelled, if its context ends, or if the rank's body returns first.
//
// A non-blocking call copies the long operands of a reduction, and never uses a combining algorithm,
// even a forced one. So where the blocking form would combine, a rank that calls the wrong form
// exchanges no message with the others. Without the parameter check, that mistake shows as a deadlock
// that names both calls.
func (c *Comm) Ibarrier() Request {
	return start[struct{}](c, collectives.Barrier, nil, nil, nil, 0)
}

// Ibcast starts a [Bcast]. The rules of [Comm.Ibarrier] apply.
func Ibcast[T any](c *Comm, buf []T, root int) Request {
	return start(c, collectives.Bcast, nil, buf, nil, root)
}

// Ireduce starts a [Reduce]. The rules of [Comm.Ibarrier] apply.
func Ireduce[T any](c *Comm, send, recv []T, op Op[T], root int) Request {
	return start(c, collectives.Reduce, send, recv, op, root)
}

// Iallreduce starts an [Allreduce]. The rules of [Comm.Ibarrier] apply.
func Iallreduce[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return start(c, collectives.Allreduce, send, recv, op, 0)
}

// IreduceScatter starts a [ReduceScatter]. The rules of [Comm.Ibarrier] apply.
func IreduceScatter[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return start(c, collectives.ReduceScatter, send, recv, op, 0)
}

// Iscan starts a [Scan]. The rules of [Comm.Ibarrier] apply.
func Iscan[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return start(c, collectives.Scan, send, recv, op, 0)
}

// Iexscan starts an [Exscan]. The rules of [Comm.Ibarrier] apply.
func Iexscan[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return start(c, collectives.Exscan, send, recv, op, 0)
}

// Igather starts a [Gather]. The rules of [Comm.Ibarrier] apply.
func Igather[T any](c *Comm, send, recv []T, root int) Request {
	return start(c, collectives.Gather, send, recv, nil, root)
}

// Iscatter starts a [Scatter]. The rules of [Comm.Ibarrier] apply.
func Iscatter[T any](c *Comm, send, recv []T, root int) Request {
	return start(c, collectives.Scatter, send, recv, nil, root)
}

// Iallgather starts an [Allgather]. The rules of [Comm.Ibarrier] apply.
func Iallgather[T any](c *Comm, send, recv []T) Request {
	return start(c, collectives.Allgather, send, recv, nil, 0)
}

// Ialltoall starts an [Alltoall]. The rules of [Comm.Ibarrier] apply.
func Ialltoall[T any](c *Comm, send, recv []T) Request {
	return start(c, collectives.Alltoall, send, recv, nil, 0)
}

// Igatherv starts a [Gatherv]. The rules of [Comm.Ibarrier] apply.
func Igatherv[T any](c *Comm, send []T, recv [][]T, root int) Request {
	return startParts(c, collectives.Gatherv, [][]T{send}, recv, nil, root)
}

// Iscatterv starts a [Scatterv]. The rules of [Comm.Ibarrier] apply.
func Iscatterv[T any](c *Comm, send [][]T, recv []T, root int) Request {
	return startParts(c, collectives.Scatterv, send, [][]T{recv}, nil, root)
}

// Iallgatherv starts an [Allgatherv]. The rules of [Comm.Ibarrier] apply.
func Iallgatherv[T any](c *Comm, send []T, recv [][]T) Request {
	return startParts(c, collectives.Allgatherv, [][]T{send}, recv, nil, 0)
}

// Ialltoallv starts an [Alltoallv]. The rules of [Comm.Ibarrier] apply.
func Ialltoallv[T any](c *Comm, send, recv [][]T) Request {
	return startEdges(c, collectives.Alltoallv, listParts(send, recv))
}

// IalltoallView starts an [AlltoallView]. The rules of [Comm.Ibarrier] apply.
func IalltoallView[T any](c *Comm, send, recv []View[T]) Request {
	return startEdges(c, collectives.AlltoallView, listViews(send, recv))
}

// IreduceScatterv starts a [ReduceScatterv]. The rules of [Comm.Ibarrier] apply.
func IreduceScatterv[T any](c *Comm, send [][]T, recv []T, op Op[T]) Request {
	return startParts(c, collectives.ReduceScatterv, send, [][]T{recv}, op, 0)
}
