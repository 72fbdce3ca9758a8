package mpi

import (
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
)

// Ibarrier starts a [Comm.Barrier].
//
// Like every non-blocking collective, it takes its place in the communicator's
// order at the call, and advances while the caller
// computes. Several may be in flight. All ranks must use the same form: a call
// does not match its non-blocking twin. The buffers belong to the library until
// the request has completed, and cancelling it revokes the communicator.
func (c *Comm) Ibarrier() Request {
	return c.start(&collective{name: collectives.Barrier, element: noElement})
}

// Ibcast starts a [Bcast], in the manner of [Comm.Ibarrier].
func Ibcast[T any](c *Comm, buf []T, root int) Request {
	return c.start(&collective{
		name: collectives.Bcast, element: datatype.For[T](), recv: view(buf), root: root,
	})
}

// Ireduce starts a [Reduce], in the manner of [Comm.Ibarrier].
func Ireduce[T any](c *Comm, send, recv []T, op Op[T], root int) Request {
	return c.start(&collective{
		name: collectives.Reduce, element: datatype.For[T](), send: view(send), recv: view(recv), op: op.reducer(), root: root,
	})
}

// Iallreduce starts an [Allreduce], in the manner of [Comm.Ibarrier].
func Iallreduce[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return c.start(&collective{
		name: collectives.Allreduce, element: datatype.For[T](), send: view(send), recv: view(recv), op: op.reducer(),
	})
}

// IreduceScatter starts a [ReduceScatter], in the manner of [Comm.Ibarrier].
func IreduceScatter[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return c.start(&collective{
		name: collectives.ReduceScatter, element: datatype.For[T](), send: view(send), recv: view(recv), op: op.reducer(),
	})
}

// Iscan starts a [Scan], in the manner of [Comm.Ibarrier].
func Iscan[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return c.start(&collective{
		name: collectives.Scan, element: datatype.For[T](), send: view(send), recv: view(recv), op: op.reducer(),
	})
}

// Iexscan starts an [Exscan], in the manner of [Comm.Ibarrier].
func Iexscan[T any](c *Comm, send, recv []T, op Op[T]) Request {
	return c.start(&collective{
		name: collectives.Exscan, element: datatype.For[T](), send: view(send), recv: view(recv), op: op.reducer(),
	})
}

// Igather starts a [Gather], in the manner of [Comm.Ibarrier].
func Igather[T any](c *Comm, send, recv []T, root int) Request {
	return c.start(&collective{
		name: collectives.Gather, element: datatype.For[T](), send: view(send), recv: view(recv), root: root,
	})
}

// Iscatter starts a [Scatter], in the manner of [Comm.Ibarrier].
func Iscatter[T any](c *Comm, send, recv []T, root int) Request {
	return c.start(&collective{
		name: collectives.Scatter, element: datatype.For[T](), send: view(send), recv: view(recv), root: root,
	})
}

// Iallgather starts an [Allgather], in the manner of [Comm.Ibarrier].
func Iallgather[T any](c *Comm, send, recv []T) Request {
	return c.start(&collective{
		name: collectives.Allgather, element: datatype.For[T](), send: view(send), recv: view(recv),
	})
}

// Ialltoall starts an [Alltoall], in the manner of [Comm.Ibarrier].
func Ialltoall[T any](c *Comm, send, recv []T) Request {
	return c.start(&collective{
		name: collectives.Alltoall, element: datatype.For[T](), send: view(send), recv: view(recv),
	})
}

// Igatherv starts a [Gatherv], in the manner of [Comm.Ibarrier].
func Igatherv[T any](c *Comm, send []T, recv [][]T, root int) Request {
	return c.start(&collective{
		name: collectives.Gatherv, element: datatype.For[T](), send: view(send), parts: partsOf(nil, recv), root: root,
	})
}

// Iscatterv starts a [Scatterv], in the manner of [Comm.Ibarrier].
func Iscatterv[T any](c *Comm, send [][]T, recv []T, root int) Request {
	return c.start(&collective{
		name: collectives.Scatterv, element: datatype.For[T](), recv: view(recv), parts: partsOf(send, nil), root: root,
	})
}

// Iallgatherv starts an [Allgatherv], in the manner of [Comm.Ibarrier].
func Iallgatherv[T any](c *Comm, send []T, recv [][]T) Request {
	return c.start(&collective{
		name: collectives.Allgatherv, element: datatype.For[T](), send: view(send), parts: partsOf(nil, recv),
	})
}

// Ialltoallv starts an [Alltoallv], in the manner of [Comm.Ibarrier].
func Ialltoallv[T any](c *Comm, send, recv [][]T) Request {
	return c.start(&collective{
		name: collectives.Alltoallv, element: datatype.For[T](), parts: partsOf(send, recv),
	})
}
