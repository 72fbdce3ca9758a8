package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// untouched fills the elements of an array that lie outside its view.
const untouched = 0xfeedface

// An array holds a view, and the indices of its elements.
type array struct {
	all     []uint32
	indices []int
	view    mpi.View[uint32]
}

// drawArray returns one with n elements in a shape of the rank's own choice.
func (l *lane) drawArray(n int) array {
	block := 1
	for _, factor := range []int{2, 2, 2, 3, 5, 7} {
		if n%(block*factor) == 0 && l.own.IntN(2) == 0 {
			block *= factor
		}
	}
	count, stride := n/block, block+l.own.IntN(3)
	a := array{all: slices.Repeat([]uint32{untouched}, count*stride), indices: make([]int, n)}
	for i := range a.indices {
		a.indices[i] = i/block*stride + i%block
	}
	switch l.own.IntN(4) {
	case 0:
		a.view = mpi.Strided(a.all, count, block, stride)
	case 1:
		a.view = mpi.ViewOf(a.all, count, stride).Sub([]int{0, 0}, []int{count, block})
	case 2:
		l.own.Shuffle(n, func(i, j int) { a.indices[i], a.indices[j] = a.indices[j], a.indices[i] })
		fallthrough
	default:
		a.view = mpi.Indexed(a.all, a.indices)
	}
	return a
}

// holding returns an array whose view has the payload.
func (l *lane) holding(p payload) array {
	a := l.drawArray(p.length)
	for i, index := range a.indices {
		a.all[index] = p.at(i)
	}
	return a
}

// check wants the payload in the view, and nothing else changed. It spoils the array.
func (a array) check(p payload) error {
	got := make([]uint32, len(a.indices))
	for i, index := range a.indices {
		got[i], a.all[index] = a.all[index], untouched
	}
	if i := slices.IndexFunc(a.all, func(x uint32) bool { return x != untouched }); i >= 0 {
		return fmt.Errorf("%w: element %d is outside the view and has changed", errWrong, i)
	}
	return p.check(got)
}

const viewRingTag = 13

// viewRing passes a payload to the next rank with blocking calls, on views or on packed copies of them.
func (l *lane) viewRing() error {
	p, ranks, rank := l.payload(1), l.comm.Size(), l.comm.Rank()
	left, right := (rank+ranks-1)%ranks, (rank+1)%ranks
	out, in := l.holding(p.of(rank)), l.drawArray(p.length)
	send := func() error { return mpi.SendView(l.comm, out.view, right, viewRingTag) }
	receive := func() error {
		_, err := mpi.RecvView(l.comm, in.view, left, viewRingTag)
		return err
	}
	if packed := make([]uint32, p.length); l.own.IntN(2) == 0 {
		send = func() error { return cmp.Or(out.view.Pack(packed), mpi.Send(l.comm, packed, right, viewRingTag)) }
		receive = func() error {
			_, err := mpi.Recv(l.comm, packed, left, viewRingTag)
			return cmp.Or(err, in.view.Unpack(packed))
		}
	}
	var err error
	switch {
	case ranks == 1 || l.own.IntN(3) == 0:
		_, err = mpi.SendrecvView(l.comm, out.view, right, viewRingTag, in.view, left, viewRingTag)
	case rank == 0:
		err = cmp.Or(send(), receive())
	default:
		err = cmp.Or(receive(), send())
	}
	return cmp.Or(err, in.check(p.of(left)), l.comm.Barrier())
}
