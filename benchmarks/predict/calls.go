package main

import (
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// A call is a collective to predict. Its size is that of one rank's contribution, or of one block.
type call struct {
	run        func(c *mpi.Comm, send, recv *buffer) error
	blocks     blocks
	parameter  string   // that forces an algorithm
	algorithms []string // that the parameter takes and that run on several hosts
}

// blocks says how many a call's longer buffer has.
type blocks int

const (
	none       blocks = iota // the call has no size
	one                      // on every rank
	allAtRoot                // one for each rank, at the root
	allAtEvery               // one for each rank, on every rank
	allListed                // the same as a list, which costs every rank memory for each entry
)

// A buffer is shared by all ranks. They run one at a time, and no time depends on the data.
type buffer struct {
	all   []float64
	parts [][]float64 // its blocks
}

func newBuffer(blocks, elements int) *buffer {
	all := make([]float64, blocks*elements)
	return &buffer{all, slices.Collect(slices.Chunk(all, max(elements, 1)))}
}

// atRoot returns the argument that only rank 0 gives.
func atRoot[T any](c *mpi.Comm, argument []T) []T {
	if c.Rank() != 0 {
		return nil
	}
	return argument
}

func errorOf[T any](_ T, err error) error { return err }

var allreduces = []string{hierarchical, "tree", "recursive_doubling", "rabenseifner", "ring"}

// The reductions are sums of float64, which must keep the order of their operands. A maximum need not.
var calls = map[string]call{
	"barrier": {func(c *mpi.Comm, _, _ *buffer) error {
		return c.Barrier()
	}, none, "coll_barrier", []string{hierarchical, "tree", "dissemination"}},
	"bcast": {func(c *mpi.Comm, send, _ *buffer) error {
		return mpi.Bcast(c, send.all, 0)
	}, one, "coll_bcast", []string{hierarchical, "tree", "binomial", "scatter_doubling", "scatter_allgather"}},
	"reduce": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Reduce(c, send.all, atRoot(c, recv.all), mpi.Sum, 0)
	}, one, "coll_reduce", []string{hierarchical, "tree", "rabenseifner"}},
	"allreduce": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Allreduce(c, send.all, recv.all, mpi.Sum)
	}, one, "coll_allreduce", allreduces},
	"allreduce_max": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Allreduce(c, send.all, recv.all, mpi.Max)
	}, one, "coll_allreduce", allreduces},
	"reduce_scatter": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.ReduceScatter(c, send.all, recv.parts[0], mpi.Sum)
	}, allAtEvery, "coll_reduce_scatter", []string{"tree", "pairwise"}},
	"gather": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Gather(c, send.parts[0], atRoot(c, recv.all), 0)
	}, allAtRoot, "coll_gather", []string{"tree", "linear"}},
	"scatter": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Scatter(c, atRoot(c, send.all), recv.parts[0], 0)
	}, allAtRoot, "coll_scatter", []string{"tree", "linear"}},
	"allgather": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Allgather(c, send.parts[0], recv.all)
	}, allAtEvery, "coll_allgather", []string{hierarchical, "tree", "recursive_doubling", "bruck", "ring"}},
	"allgatherv": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Allgatherv(c, send.parts[0], recv.parts)
	}, allListed, "coll_allgather", []string{"tree", "recursive_doubling", "bruck", "ring"}},
	"alltoall": {func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Alltoall(c, send.all, recv.all)
	}, allAtEvery, "coll_alltoall", []string{"bruck", "pairwise", "scattered"}},

	"scan": {blocks: one, run: func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Scan(c, send.all, recv.all, mpi.Sum)
	}},
	"gatherv": {blocks: allAtRoot, run: func(c *mpi.Comm, send, recv *buffer) error {
		return mpi.Gatherv(c, send.parts[0], atRoot(c, recv.parts), 0)
	}},
	"gather_value": {blocks: allAtRoot, run: func(c *mpi.Comm, send, _ *buffer) error {
		return errorOf(mpi.GatherValue(c, send.parts[0], 0))
	}},
	"bcast_value": {blocks: one, run: func(c *mpi.Comm, send, _ *buffer) error {
		return errorOf(mpi.BcastValue(c, atRoot(c, send.all), 0))
	}},
	"exchange": {blocks: one, run: func(c *mpi.Comm, send, _ *buffer) error {
		return errorOf(mpi.Exchange(c, map[int][]float64{(c.Rank() + 1) % c.Size(): send.all}))
	}},
	"split": {blocks: none, run: func(c *mpi.Comm, _, _ *buffer) error {
		return errorOf(c.Split(c.Rank()%2, 0))
	}},
	"dup": {blocks: none, run: func(c *mpi.Comm, _, _ *buffer) error {
		return errorOf(c.Dup())
	}},
}
