package mpi

import "github.com/mpigo/mpigo/collectives"

// NeighborAllgather sends send to each of the caller's destinations, and puts what its i'th source
// sends in the i'th block of recv. The rules of [NeighborAlltoall] hold.
func NeighborAllgather[T any](c *Comm, send, recv []T) error {
	return runEdges(c, collectives.NeighborAllgather, listGather(send, recv))
}

// NeighborAlltoall sends the i'th block of send to the caller's i'th destination, and puts what its
// i'th source sends in the i'th block of recv. All blocks have one length. [Comm.Neighbors] gives
// the order, and c must come from [Comm.Cart], [Comm.Sub] or [Comm.Graph].
//
// A neighbour that is ProcNull has a block too, which is left alone. On a grid, what goes ahead
// arrives from behind, also where a periodic dimension has one or two ranks. There is no form in
// place. All ranks must call it, but each waits only for its neighbours, unless the parameter
// check is on.
//
// If the two ends of an edge give different lengths, the receiver gets [ErrMismatch] and c is revoked.
// The sender may have returned by then.
func NeighborAlltoall[T any](c *Comm, send, recv []T) error {
	return runEdges(c, collectives.NeighborAlltoall, listBlocks(send, recv))
}

// NeighborAlltoallv is [NeighborAlltoall] with a slice for each neighbour. Each has the length
// of that at the other end of its edge.
func NeighborAlltoallv[T any](c *Comm, send, recv [][]T) error {
	return runEdges(c, collectives.NeighborAlltoallv, listParts(send, recv))
}

// NeighborAlltoallView is [NeighborAlltoallv] on views. Given an array's faces and the halos beside
// them, it is a whole halo exchange, and allocates nothing. The views for a neighbour that is ProcNull
// must be valid, but are neither used nor checked for overlap.
//
// On a grid it fills no corners. There are two ways to fill them:
//
//   - Make one call for each dimension, with zero Views for the other dimensions. Let each face include
//     the halos that the earlier calls have filled.
//   - List the diagonal neighbours too, in a [Comm.Graph]. If dests[i] lies in some direction,
//     sources[i] must lie in the opposite one, and recv[i] must be the halo on the side of sources[i].
//     The order matters because on a small periodic grid several neighbours are the same rank.
func NeighborAlltoallView[T any](c *Comm, send, recv []View[T]) error {
	return runEdges(c, collectives.NeighborAlltoallView, listViews(send, recv))
}

// IneighborAllgather starts a [NeighborAllgather]. The rules of [Comm.Ibarrier] apply.
func IneighborAllgather[T any](c *Comm, send, recv []T) Request {
	return startEdges(c, collectives.NeighborAllgather, listGather(send, recv))
}

// IneighborAlltoall starts a [NeighborAlltoall]. The rules of [Comm.Ibarrier] apply.
func IneighborAlltoall[T any](c *Comm, send, recv []T) Request {
	return startEdges(c, collectives.NeighborAlltoall, listBlocks(send, recv))
}

// IneighborAlltoallv starts a [NeighborAlltoallv]. The rules of [Comm.Ibarrier] apply.
func IneighborAlltoallv[T any](c *Comm, send, recv [][]T) Request {
	return startEdges(c, collectives.NeighborAlltoallv, listParts(send, recv))
}

// IneighborAlltoallView starts a [NeighborAlltoallView]. The rules of [Comm.Ibarrier] apply.
func IneighborAlltoallView[T any](c *Comm, send, recv []View[T]) Request {
	return startEdges(c, collectives.NeighborAlltoallView, listViews(send, recv))
}
