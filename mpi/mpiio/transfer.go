package mpiio

import (
	"cmp"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/twophase"
	"github.com/mpigo/mpigo/mpi"
)

// chunkSize is the most bytes of one read or write of an array. Tests make it small.
var chunkSize = 1 << 20

// newTransfer returns the leader's part in moving the blocks that have been validated.
func (l *leader) newTransfer(e *element) *twophase.Transfer {
	t := &twophase.Transfer{
		Dims: l.args.Global, ElementSize: e.Size, Offset: l.args.Offset, ChunkSize: chunkSize,
		Aggregators: l.aggregators(), Process: l.Process(), Peers: l,
	}
	if len(t.Dims) == 0 {
		t.Dims = one
	}
	n := len(t.Dims)
	for process, boxes := range l.boxes {
		t.Blocks = slices.Grow(t.Blocks, len(boxes)/(1+2*n))
		for box := range slices.Chunk(boxes, 1+2*n) {
			b := twophase.Block{Box: twophase.Box{Start: box[1 : 1+n], Dims: box[1+n:]}, Rank: box[0], Process: process}
			if process == t.Process {
				b.Data = l.requestOf(b.Rank).view.Data
			}
			t.Blocks = append(t.Blocks, b)
		}
	}
	return t
}

// aggregators returns the first and the middle process of each host. Most file systems let a host make
// one write to a file at a time, so one gathers while the other writes, and more would only wait.
func (l *leader) aggregators() (chosen []int) {
	byHost := make(map[int][]int)
	for process := range l.Processes() {
		byHost[l.HostOf(process)] = append(byHost[l.HostOf(process)], process)
	}
	for _, processes := range byHost {
		chosen = append(chosen, processes[0], processes[len(processes)/2])
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// Exchange implements twophase.Peers.
func (l *leader) Exchange(out, in []twophase.Message) error {
	edges := func(list []collectives.Edge, messages []twophase.Message) []collectives.Edge {
		for _, m := range messages {
			list = append(list, collectives.Edge{Buffer: m.Data, Peer: l.RankOf(m.Process)})
		}
		return list
	}
	l.out, l.in = edges(l.out[:0], out), edges(l.in[:0], in)
	return l.Leader.Exchange(l.out, l.in)
}

func (l *leader) write(h *handle, t *twophase.Transfer, e *element) error {
	if len(e.padding) > 0 {
		t.Convert = e.clearPadding
	}
	return l.agree(t.Write(h))
}

func (l *leader) read(h *handle, t *twophase.Transfer) error { return l.agree(t.Read(h)) }

// checkApart gives every leader the same error if two blocks overlap.
func checkApart(t *twophase.Transfer) error {
	a, b := twophase.Overlap(t.Dims, t.Blocks)
	if a == nil {
		return nil
	}
	if a.Rank > b.Rank {
		a, b = b, a
	}
	return errorf(mpi.ErrArg, "the blocks of ranks %d and %d overlap: one is at %v with extents %v, and the other at %v with extents %v",
		a.Rank, b.Rank, a.Start, a.Dims, b.Start, b.Dims)
}

// checkCover is checkApart, and also wants every element in a block.
func checkCover(t *twophase.Transfer, global []int) error {
	if err := checkApart(t); err != nil {
		return err
	}
	covered := 0
	for i := range t.Blocks {
		covered += t.Blocks[i].Len()
	}
	if all := (twophase.Box{Dims: global}).Len(); covered != all {
		return errorf(mpi.ErrArg, "the blocks cover only %d of the %d elements of global %v", covered, all, global)
	}
	return nil
}

// concatenate makes t an array of one dimension, in which the blocks follow each other by rank.
func concatenate(t *twophase.Transfer) {
	byRank := slices.SortedFunc(slices.Values(t.Blocks), func(a, b twophase.Block) int { return cmp.Compare(a.Rank, b.Rank) })
	length := 0
	for _, b := range byRank {
		b.Start[0], length = length, length+b.Dims[0]
	}
	t.Dims = []int{length}
}
