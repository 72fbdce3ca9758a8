package mpi

import "github.com/mpigo/mpigo/collectives"

// Barrier returns once every rank has called it.
func (c *Comm) Barrier() error {
	return run[struct{}](c, collectives.Barrier, nil, nil, nil, 0)
}

// Bcast copies root's buf into every other rank's, which has the same length.
func Bcast[T any](c *Comm, buf []T, root int) error {
	return run(c, collectives.Bcast, nil, buf, nil, root)
}

// Reduce combines the ranks' send, element by element, into root's recv. Other
// ranks' recv may be nil. To reduce in place, root passes the same slice twice.
func Reduce[T any](c *Comm, send, recv []T, op Op[T], root int) error {
	return run(c, collectives.Reduce, send, recv, op, root)
}

// Allreduce is [Reduce] into every rank's recv. To reduce in place, pass the
// same slice twice.
func Allreduce[T any](c *Comm, send, recv []T, op Op[T]) error {
	return run(c, collectives.Allreduce, send, recv, op, 0)
}

// ReduceScatter combines the ranks' send, element by element, and puts the i'th
// block of the result in rank i's recv. Send is Size times as long as recv. To
// reduce in place, pass the rank's own block of send as recv.
func ReduceScatter[T any](c *Comm, send, recv []T, op Op[T]) error {
	return run(c, collectives.ReduceScatter, send, recv, op, 0)
}

// Scan combines the send of ranks 0 to i, element by element, into rank i's
// recv. To scan in place, pass the same slice twice.
func Scan[T any](c *Comm, send, recv []T, op Op[T]) error {
	return run(c, collectives.Scan, send, recv, op, 0)
}

// Exscan is [Scan] without the rank's own send. Rank 0 gets zeros.
func Exscan[T any](c *Comm, send, recv []T, op Op[T]) error {
	return run(c, collectives.Exscan, send, recv, op, 0)
}

// Gather puts rank i's send in the i'th block of root's recv, which is Size
// times as long. Other ranks' recv may be nil. To gather in place, root passes
// its own block of recv as send.
func Gather[T any](c *Comm, send, recv []T, root int) error {
	return run(c, collectives.Gather, send, recv, nil, root)
}

// Scatter puts the i'th block of root's send in rank i's recv. Send is Size times
// as long, and may be nil on other ranks. To scatter in place, root passes its
// own block of send as recv.
func Scatter[T any](c *Comm, send, recv []T, root int) error {
	return run(c, collectives.Scatter, send, recv, nil, root)
}

// Allgather is [Gather] into every rank's recv. To gather in place, pass the
// rank's own block of recv as send.
func Allgather[T any](c *Comm, send, recv []T) error {
	return run(c, collectives.Allgather, send, recv, nil, 0)
}

// Alltoall puts block j of rank i's send in block i of rank j's recv. Both have
// Size blocks of one length. To exchange in place, pass the same slice twice.
func Alltoall[T any](c *Comm, send, recv []T) error {
	return run(c, collectives.Alltoall, send, recv, nil, 0)
}
