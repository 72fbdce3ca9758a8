package main

import (
	"context"
	"slices"
	"time"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A cell is one prediction.
type cell struct {
	call, platform string
	ranks, bytes   int
	choice         string
}

// A choice is one of these, or else an algorithm that is forced on all ranks, without subgroups.
const (
	auto         = "auto"         // the defaults
	flat         = "flat"         // the table's choice without subgroups
	hierarchical = "hierarchical" // the table's choice within each subgroup
)

// choices returns all that can differ for a call on a platform.
func choices(call, platform string) []string {
	algorithms := calls[call].algorithms
	if !slices.Contains(algorithms, hierarchical) {
		return append([]string{auto}, algorithms...)
	}
	if platforms[platform].RanksPerHost <= 1 {
		return append([]string{auto}, algorithms[1:]...)
	}
	return append([]string{auto, flat}, algorithms...)
}

func (c cell) options() []mpi.Option {
	force, noSubgroups := mpi.WithParam(calls[c.call].parameter, c.choice), mpi.WithParam("sbgp", "p2p")
	switch c.choice {
	case auto:
		return nil
	case flat:
		return []mpi.Option{noSubgroups}
	case hierarchical:
		return []mpi.Option{force}
	}
	return []mpi.Option{force, noSubgroups}
}

// The limits of a cell keep the real machine's memory under 4 GiB, and its time to seconds.
const (
	maxBytes     = 512 << 20 // in the buffers that all ranks would have together
	entrySize    = 128       // what a rank keeps for each entry of a list of parts
	maxQuadratic = 1024      // ranks, where each sends a message for every other
)

var quadratic = []string{"ring", "scatter_allgather", "pairwise", "scattered"}

// excess says which limit a cell is beyond, if any.
func (c cell) excess() string {
	each := c.bytes
	switch calls[c.call].blocks {
	case allAtEvery:
		each = c.bytes * c.ranks
	case allListed:
		each = (c.bytes + entrySize) * c.ranks
	}
	switch {
	case c.bytes > maxBytes || each > maxBytes/c.ranks:
		return "too large"
	case c.ranks > maxQuadratic && slices.Contains(quadratic, c.choice):
		return "quadratic"
	}
	return ""
}

const elementSize = 8

// predict returns the time from a common start until the last rank has returned.
func (c cell) predict() (time.Duration, error) {
	call, blocks := calls[c.call], 1
	if call.blocks > one {
		blocks = c.ranks
	}
	send, recv := newBuffer(blocks, c.bytes/elementSize), newBuffer(blocks, c.bytes/elementSize)
	result, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: c.ranks, Platform: platforms[c.platform]},
		func(world *mpi.Comm) error { return call.run(world, send, recv) }, c.options()...)
	return result.Elapsed, err
}
