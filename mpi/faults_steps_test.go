package mpi_test

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

// A stage is one rank's view of one call in a fault run.
type stage struct {
	*mpi.Comm
	n, salt int
	dir     string // for files
}

func (s stage) root() int { return s.salt % s.Size() }

// own returns some blocks of the rank's data.
func (s stage) own(blocks int) []int32 { return pattern(s.salt+s.Rank(), blocks*s.n) }

func (s stage) room(blocks int) []int32 { return make([]int32, blocks*s.n) }

func (s stage) of(rank, i int) int32 { return element(s.salt+rank, i) }

// sum adds up an element of the first ranks.
func (s stage) sum(ranks, i int) (total int32) {
	for rank := range ranks {
		total += s.of(rank, i)
	}
	return total
}

func (s stage) total(i int) int32 { return s.sum(s.Size(), i) }

// judgedBlocks is judged for a block from each rank, which holds its elements from an offset on.
func (s stage) judgedBlocks(err error, got []int32, offset int) error {
	for rank := range len(got) / s.n {
		err = judged(err, got[rank*s.n:][:s.n], func(i int) int32 { return s.of(rank, offset+i) })
	}
	return err
}

func atRoot[T any](s stage, buf []T) []T { return either(s.Rank() == s.root(), nil, buf) }

// judged returns the error of a call, or else one for wrong data.
func judged(err error, got []int32, want func(i int) int32) error {
	for i := 0; i < len(got) && err == nil; i++ {
		if got[i] != want(i) {
			err = fmt.Errorf("wrong data: element %d of %d is %d, not %d", i, len(got), got[i], want(i))
		}
	}
	return err
}

func allreduceStep(s stage) error {
	in := s.room(1)
	return judged(mpi.Allreduce(s.Comm, s.own(1), in, mpi.Sum), in, s.total)
}

type faultStep struct {
	name        string
	needsRevoke bool // a rank may wait in it for one that lives and has left the round
	run         func(s stage) error
}

var faultSteps = []faultStep{
	{"Barrier", false, func(s stage) error { return s.Barrier() }},
	{"Allreduce", false, allreduceStep},
	{"Bcast", false, func(s stage) error {
		buf := s.own(1)
		return judged(mpi.Bcast(s.Comm, buf, s.root()), buf, func(i int) int32 { return s.of(s.root(), i) })
	}},
	{"Reduce", false, func(s stage) error {
		in := atRoot(s, s.room(1))
		return judged(mpi.Reduce(s.Comm, s.own(1), in, mpi.Sum, s.root()), in, s.total)
	}},
	{"ReduceScatter", false, func(s stage) error {
		in := s.room(1)
		return judged(mpi.ReduceScatter(s.Comm, s.own(s.Size()), in, mpi.Sum), in, func(i int) int32 { return s.total(s.Rank()*s.n + i) })
	}},
	{"Scan", false, func(s stage) error {
		in := s.room(1)
		return judged(mpi.Scan(s.Comm, s.own(1), in, mpi.Sum), in, func(i int) int32 { return s.sum(s.Rank()+1, i) })
	}},
	{"Gather", false, func(s stage) error {
		in := atRoot(s, s.room(s.Size()))
		return s.judgedBlocks(mpi.Gather(s.Comm, s.own(1), in, s.root()), in, 0)
	}},
	{"Scatter", false, func(s stage) error {
		in := s.room(1)
		return judged(mpi.Scatter(s.Comm, atRoot(s, s.own(s.Size())), in, s.root()), in,
			func(i int) int32 { return s.of(s.root(), s.Rank()*s.n+i) })
	}},
	{"Allgather", false, func(s stage) error {
		in := s.room(s.Size())
		return s.judgedBlocks(mpi.Allgather(s.Comm, s.own(1), in), in, 0)
	}},
	{"Allgatherv", false, func(s stage) error {
		in := s.room(s.Size())
		return s.judgedBlocks(mpi.Allgatherv(s.Comm, s.own(1), evenParts(in, s.n)), in, 0)
	}},
	{"Alltoall", false, func(s stage) error {
		in := s.room(s.Size())
		return s.judgedBlocks(mpi.Alltoall(s.Comm, s.own(s.Size()), in), in, s.Rank()*s.n)
	}},
	{"AllgatherValue", false, func(s stage) error {
		blocks, err := mpi.AllgatherValue(s.Comm, s.own(1))
		in := s.room(s.Size())
		for rank, block := range blocks {
			copy(in[rank*s.n:], block)
		}
		return s.judgedBlocks(err, in, 0)
	}},
	{"Iallreduce and Ialltoallv", false, func(s stage) error {
		sums, in := s.room(1), s.room(s.Size())
		first := mpi.Iallreduce(s.Comm, s.own(1), sums, mpi.Sum)
		second := mpi.Ialltoallv(s.Comm, evenParts(s.own(s.Size()), s.n), evenParts(in, s.n))
		return cmp.Or(s.judgedBlocks(errorOf(second.Wait()), in, s.Rank()*s.n), judged(errorOf(first.Wait()), sums, s.total))
	}},
	{"Dup", false, func(s stage) error {
		twin, err := s.Dup()
		if err != nil {
			return err
		}
		return cmp.Or(allreduceStep(stage{twin, s.n, s.salt, s.dir}), twin.Free())
	}},
	{"Split", false, func(s stage) error {
		half, err := s.Split(s.Rank()%2, 0)
		got := []int32{int32(half.Rank())}
		return cmp.Or(judged(err, got, func(int) int32 { return int32(s.Rank() / 2) }), half.Free())
	}},
	{"ring", true, func(s stage) error {
		left, right := neighbours(s.Comm)
		in := s.room(1)
		return judged(errorOf(mpi.Sendrecv(s.Comm, s.own(1), right, s.salt, in, left, s.salt)), in,
			func(i int) int32 { return s.of(left, i) })
	}},
}
