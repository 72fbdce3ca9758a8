package collectives

import (
	"slices"
	"strings"
)

// A Name is the call that the user made.
type Name uint8

// The collective calls. The parameters can force an algorithm on those up to ReduceScatter.
const (
	Barrier Name = iota
	Bcast
	Reduce
	Allreduce
	Gather
	Allgather
	Alltoall
	Scatter
	ReduceScatter
	Scan
	Exscan
	Gatherv
	Scatterv
	Allgatherv
	Alltoallv
	ReduceScatterv
	AlltoallView
	NeighborAllgather
	NeighborAlltoall
	NeighborAlltoallv
	NeighborAlltoallView
	Exchange
	ExactSum

	BcastValue
	AllreduceValue
	GatherValue
	ScatterValue
	AllgatherValue
	AlltoallValue

	FileSync
	FileClose
	FileWriteOrdered
	FileWriteArray
	FileReadArray
	FileSave
	FileLoad
	FileShape
	Fence
	FreeWin

	FileCreate
	FileOpen
	FileOpenFile
	NewWin
	AllocWin
	Dup
	Split
	SplitBy
	Create
	CreateGroup
	Graph
	Cart
	Sub

	// Nonblocking is a flag. As in MPI, a call does not match its twin.
	Nonblocking Name = 1 << 7
)

var names = [...]string{
	"Barrier", "Bcast", "Reduce", "Allreduce", "Gather", "Allgather", "Alltoall", "Scatter", "ReduceScatter",
	"Scan", "Exscan", "Gatherv", "Scatterv", "Allgatherv", "Alltoallv", "ReduceScatterv", "AlltoallView",
	"NeighborAllgather", "NeighborAlltoall", "NeighborAlltoallv", "NeighborAlltoallView", "Exchange", "ExactSum",
	"BcastValue", "AllreduceValue", "GatherValue", "ScatterValue", "AllgatherValue", "AlltoallValue",
	"mpiio.Sync", "mpiio.Close", "mpiio.WriteOrdered", "mpiio.WriteArray", "mpiio.ReadArray", "mpiio.Save", "mpiio.Load", "mpiio.Shape",
	"Fence", "Free",
	"mpiio.Create", "mpiio.Open", "mpiio.OpenFile", "NewWin", "AllocWin",
	"Dup", "Split", "SplitBy", "Create", "CreateGroup", "Graph", "Cart", "Sub",
}

// String returns the name of the function in package mpi, or in mpiio after that package's name.
func (n Name) String() string {
	blocking := n &^ Nonblocking
	if int(blocking) >= len(names) {
		return "an unknown collective"
	}
	name := names[blocking]
	if n == blocking {
		return name
	}
	return "I" + strings.ToLower(name[:1]) + name[1:]
}

// patterns are the slice forms that other calls come down to; value forms do if their values hold no pointers.
var patterns = [...]Name{
	AlltoallView: Alltoallv, NeighborAllgather: NeighborAlltoallv, NeighborAlltoall: NeighborAlltoallv,
	NeighborAlltoallv: NeighborAlltoallv, NeighborAlltoallView: NeighborAlltoallv, Exchange: Exchange,
	ExactSum: Allreduce, BcastValue: Bcast, AllreduceValue: Allreduce, GatherValue: Gather,
	ScatterValue: Scatter, AllgatherValue: Allgather, AlltoallValue: Alltoall,
}

// Pattern returns the blocking slice form that does the work of n, which makes no communicators.
func (n Name) Pattern() Name {
	n &^= Nonblocking
	if n >= AlltoallView {
		return patterns[n]
	}
	return n
}

// TakesValues reports whether n is a value form.
func (n Name) TakesValues() bool { return n >= BcastValue && n <= AlltoallValue }

// Synchronizes reports whether no rank can finish n before every other has entered it.
func (n Name) Synchronizes() bool {
	return n.makesCommunicators() || n >= FileSync && n <= FreeWin ||
		n.isOneOf(Barrier, Allreduce, Allgather, Alltoall, ReduceScatter, Exchange, ExactSum, AllreduceValue, AllgatherValue, AlltoallValue)
}

func (n Name) makesCommunicators() bool { return n >= FileCreate && n <= Sub }

// Duplicates reports whether n makes a communicator of all ranks, in their order.
func (n Name) Duplicates() bool { return n >= FileCreate && n <= Dup }

// hasOneLength reports whether n is a slice form whose count is the same for every rank.
func (n Name) hasOneLength() bool { return n&^Nonblocking >= Bcast && n&^Nonblocking <= Exscan }

// hasManyLengths reports whether n is any other slice form.
func (n Name) hasManyLengths() bool { return n&^Nonblocking >= Gatherv && n&^Nonblocking <= Exchange }

func (n Name) hasRoot() bool {
	return n.isOneOf(Bcast, Reduce, Gather, Scatter, Gatherv, Scatterv, BcastValue, GatherValue, ScatterValue)
}

func (n Name) hasOperator() bool {
	return n.isOneOf(Reduce, Allreduce, ReduceScatter, ReduceScatterv, Scan, Exscan, AllreduceValue)
}

func (n Name) isOneOf(blocking ...Name) bool { return slices.Contains(blocking, n&^Nonblocking) }
