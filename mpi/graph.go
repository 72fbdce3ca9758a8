package mpi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/comm"
)

// A topology is a virtual one, as one rank sees it.
type topology struct {
	neighbors comm.Neighbors
	grid      *grid // or nil for a graph
}

// Graph returns a communicator with the same ranks, in which the caller receives from sources
// and sends to dests in the neighbourhood collectives. Either list may have the caller itself,
// ProcNull, and a rank more than once. Edges between the same two ranks pair up in their order.
//
// It is a collective. If the two ends of an edge do not list it equally often, all ranks get
// [ErrMismatch], and c stays usable.
func (c *Comm) Graph(sources, dests []int) (*Comm, error) {
	if err := cmp.Or(c.usable(), c.checkNeighbors("sources", sources), c.checkNeighbors("dests", dests)); err != nil {
		return nil, c.wrap("Graph", err)
	}
	defer c.comm.Span("Graph").End()
	t := &topology{neighbors: comm.Neighbors{Sources: slices.Clone(sources), Dests: slices.Clone(dests)}}
	if err := c.comm.CheckGraph(c.ctx, &t.neighbors); err != nil {
		return nil, c.wrap("Graph", err)
	}
	child, err := c.comm.Split(c.ctx, &collectives.Description{Name: collectives.Graph}, 0, 0)
	return c.derived(child, t), c.wrap("Graph", err)
}

func (c *Comm) checkNeighbors(name string, ranks []int) error {
	for i, rank := range ranks {
		if uint(rank) >= uint(c.Size()) && rank != ProcNull {
			return fmt.Errorf("%w: %s[%d] is %s, not 0 to %d or ProcNull", ErrRank, name, i, spell(rank), c.Size()-1)
		}
	}
	return nil
}

// Neighbors returns the ranks that the caller receives from and sends to in the neighbourhood
// collectives. On a grid both lists have, for each dimension, the rank behind and then the rank ahead,
// or ProcNull off an edge. They are nil if c has neither a grid nor a graph.
func (c *Comm) Neighbors() (sources, dests []int) {
	if c == nil || c.topology == nil {
		return nil, nil
	}
	return slices.Clone(c.topology.neighbors.Sources), slices.Clone(c.topology.neighbors.Dests)
}
