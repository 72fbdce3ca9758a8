package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

const edgeTag = 12

// edges are the messages of a random graph that the rank sends and receives.
type edges struct{ out, in []message }

// drawEdges may repeat an edge, and lead one from a rank to itself. If even is set, all payloads have one length.
func (l *lane) drawEdges(even bool) (e edges) {
	ranks := l.comm.Size()
	count := l.common.IntN(3*ranks + 1)
	first := l.payload(count + 1)
	for i := range count {
		m := message{first.of(i), l.common.IntN(ranks), l.common.IntN(ranks), edgeTag}
		if !even {
			m.payload = l.payload(count)
		}
		if m.source == l.comm.Rank() {
			e.out = append(e.out, m)
		}
		if m.dest == l.comm.Rank() {
			e.in = append(e.in, m)
		}
	}
	return e
}

// graph returns a communicator with the edges.
func (e edges) graph(c *mpi.Comm) (*mpi.Comm, error) {
	var sources, dests []int
	for _, m := range e.in {
		sources = append(sources, m.source)
	}
	for _, m := range e.out {
		dests = append(dests, m.dest)
	}
	graph, err := c.Graph(sources, dests)
	if in, out := graph.Neighbors(); err == nil && (!slices.Equal(in, sources) || !slices.Equal(out, dests)) {
		err = fmt.Errorf("%w: the neighbours are %v and %v, not %v and %v", errWrong, in, out, sources, dests)
	}
	return graph, err
}

// either makes a collective in the form that all members draw.
func (l *lane) either(run func() error, start func() mpi.Request) error {
	if l.common.IntN(2) == 0 {
		return run()
	}
	return l.waitAll([]mpi.Request{start()})
}

// viaViews has move take each message from a view to a view.
func (l *lane) viaViews(e edges, move func(send, recv []mpi.View[uint32]) error) error {
	var send, recv []mpi.View[uint32]
	var arrays []array
	for _, m := range e.out {
		send = append(send, l.holding(m.payload).view)
	}
	for i, m := range e.in {
		arrays = append(arrays, l.drawArray(m.length))
		recv = append(recv, arrays[i].view)
	}
	err := move(send, recv)
	for i := 0; i < len(arrays) && err == nil; i++ {
		err = arrays[i].check(e.in[i].payload)
	}
	return err
}

// views sends them from rank to rank.
func (l *lane) views() error {
	e := l.drawEdges(false)
	return cmp.Or(l.viaViews(e, func(send, recv []mpi.View[uint32]) error {
		var reqs []mpi.Request
		for i, m := range e.out {
			reqs = append(reqs, mpi.IsendView(l.comm, send[i], m.dest, m.tag))
		}
		blocks := l.own.IntN(2) == 0
		for i, m := range e.in {
			if !blocks {
				reqs = append(reqs, mpi.IrecvView(l.comm, recv[i], m.source, m.tag))
			} else if _, err := mpi.RecvView(l.comm, recv[i], m.source, m.tag); err != nil {
				return err
			}
		}
		return l.waitAll(reqs)
	}), l.comm.Barrier())
}

// alltoallView sends a view to every rank, of which many are empty.
func (l *lane) alltoallView() error {
	var e edges
	ranks, p, sparse := l.comm.Size(), l.payload(2*l.comm.Size()), 1+l.common.IntN(3)
	between := func(source, dest int) message {
		m := message{p.of(source*ranks + dest), source, dest, 0}
		if (source+2*dest)%sparse != 0 {
			m.length = 0
		}
		return m
	}
	for peer := range ranks {
		e.out, e.in = append(e.out, between(l.comm.Rank(), peer)), append(e.in, between(peer, l.comm.Rank()))
	}
	return l.viaViews(e, func(send, recv []mpi.View[uint32]) error {
		return l.either(func() error { return mpi.AlltoallView(l.comm, send, recv) }, func() mpi.Request { return mpi.IalltoallView(l.comm, send, recv) })
	})
}

// neighbors makes a graph, and sends views and then blocks along its edges.
func (l *lane) neighbors() error {
	even := l.common.IntN(2) == 0
	e := l.drawEdges(even)
	c, err := e.graph(l.comm)
	if err != nil {
		return err
	}
	err = l.viaViews(e, func(send, recv []mpi.View[uint32]) error {
		return l.either(func() error { return mpi.NeighborAlltoallView(c, send, recv) }, func() mpi.Request { return mpi.IneighborAlltoallView(c, send, recv) })
	})
	if err != nil {
		return err
	}

	var send []uint32
	var sent, lengths []int
	total := 0
	for _, m := range e.out {
		send, sent = append(send, m.data()...), append(sent, m.length)
	}
	for _, m := range e.in {
		lengths, total = append(lengths, m.length), total+m.length
	}
	recv := make([]uint32, total)
	out, in := mpi.Parts(send, sent), mpi.Parts(recv, lengths)
	if even {
		err = l.either(func() error { return mpi.NeighborAlltoall(c, send, recv) }, func() mpi.Request { return mpi.IneighborAlltoall(c, send, recv) })
	} else {
		err = l.either(func() error { return mpi.NeighborAlltoallv(c, out, in) }, func() mpi.Request { return mpi.IneighborAlltoallv(c, out, in) })
	}
	for i, m := range e.in {
		err = cmp.Or(err, m.check(in[i]))
	}
	return cmp.Or(err, c.Free())
}

// sparseExchange makes a few calls of Exchange, one right after the other.
func (l *lane) sparseExchange() error {
	for range 1 + l.common.IntN(3) {
		e, send, want := l.drawEdges(false), map[int][]uint32{}, map[int]payload{}
		for _, m := range e.out { // of repeated edges, the last counts
			send[m.dest] = m.data()
		}
		for _, m := range e.in {
			want[m.source] = m.payload
		}
		got, err := mpi.Exchange(l.comm, send)
		for source := range l.comm.Size() {
			part, delivered := got[source]
			if err == nil && delivered && len(part) == 0 {
				err = fmt.Errorf("%w: an empty part from rank %d", errWrong, source)
			}
			err = cmp.Or(err, want[source].check(part))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
