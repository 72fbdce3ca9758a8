package mpi

import "github.com/mpigo/mpigo/collectives"

// Parts cuts buf into consecutive slices of the given lengths, for the v-forms.
// It returns nil if a count is negative or the counts do not add up to len(buf).
func Parts[T any](buf []T, counts []int) [][]T {
	parts := make([][]T, len(counts))
	for i, n := range counts {
		if n < 0 || n > len(buf) {
			return nil
		}
		parts[i], buf = buf[:n:n], buf[n:]
	}
	if len(buf) > 0 {
		return nil
	}
	return parts
}

// Gatherv puts rank i's send in root's recv[i], which has the same length. Other
// ranks' recv may be nil. To gather in place, root passes recv[root] as send.
//
// The root receives a message from every rank, so with many ranks Gatherv is much slower than [Gather].
// The same holds for [Scatterv], and for [GatherValue] and [ScatterValue] of values with pointers.
func Gatherv[T any](c *Comm, send []T, recv [][]T, root int) error {
	return runParts(c, collectives.Gatherv, [][]T{send}, recv, nil, root)
}

// Scatterv puts root's send[i] in rank i's recv, which has the same length. Other
// ranks' send may be nil. To scatter in place, root passes send[root] as recv.
func Scatterv[T any](c *Comm, send [][]T, recv []T, root int) error {
	return runParts(c, collectives.Scatterv, send, [][]T{recv}, nil, root)
}

// Allgatherv is [Gatherv] into every rank's recv. To gather in place, pass the
// rank's own part of recv as send.
func Allgatherv[T any](c *Comm, send []T, recv [][]T) error {
	return runParts(c, collectives.Allgatherv, [][]T{send}, recv, nil, 0)
}

// Alltoallv puts rank i's send[j] in rank j's recv[i], which has the same length.
// To exchange in place, pass the same parts twice. An empty part costs little, but where
// most are empty, [NeighborAlltoallv] and [Exchange] need no slice for each rank.
//
// A rank with k parts that are not empty sends k messages and scans all Size slices. Above 16 ranks,
// empty parts are not sent. An Allreduce of 8 bytes then detects a part that is empty at only one of
// its ends.
func Alltoallv[T any](c *Comm, send, recv [][]T) error {
	return runEdges(c, collectives.Alltoallv, listParts(send, recv))
}

// AlltoallView is [Alltoallv] on views, which may differ in shape at the two ends. It can
// transpose a matrix, or move an array from one decomposition to another, in one call. Unless
// send[i] and recv[i] are the same view, no element may be both sent and received.
func AlltoallView[T any](c *Comm, send, recv []View[T]) error {
	return runEdges(c, collectives.AlltoallView, listViews(send, recv))
}

// ReduceScatterv combines the ranks' send[i], element by element, into rank i's recv. All of
// those have one length. To reduce in place, pass the rank's own part of send as recv.
func ReduceScatterv[T any](c *Comm, send [][]T, recv []T, op Op[T]) error {
	return runParts(c, collectives.ReduceScatterv, send, [][]T{recv}, op, 0)
}
