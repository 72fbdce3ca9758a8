package mpi

import (
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/memory"
)

// commons holds what the calls of one job share.
type commons struct {
	operations, spares sync.Pool
	misuses            *misuseLog // nil without the parameter check
}

// pools is one rank's way to the commons. It keeps a stock of operations in front
// of them, because a sync.Pool takes several calls for each of a batch.
type pools struct {
	*commons
	busy  atomic.Uint32 // guards the rest; whoever finds it set goes to the commons
	count int32
	stock *operation
	_     [40]byte // fills the cache line, as those of other ranks lie beside it
}

// maxStock is how many operations a rank stops adding to.
const maxStock = 256

// takeOperation returns nil, or one that is done and has no user, ticket, decode or
// done. An eager Isend hands it out as it is.
func (p *pools) takeOperation() (op *operation) {
	if p.busy.CompareAndSwap(0, 1) {
		if op = p.stock; op != nil {
			p.stock = op.next
			p.count--
		}
		memory.Release(&p.busy, 0)
	}
	if op == nil {
		op, _ = p.operations.Get().(*operation)
	}
	return op
}

// restock takes a chain of operations.
func (p *pools) restock(first, last *operation, count int) {
	if p.busy.CompareAndSwap(0, 1) {
		if int(p.count)+count <= maxStock {
			p.count += int32(count)
			last.next, p.stock, count = p.stock, first, 0
		}
		memory.Release(&p.busy, 0)
	}
	for ; count > 0; count-- {
		op := first
		first, op.next = op.next, nil
		p.operations.Put(op)
	}
}

// A spare is memory that a call needs only until it has completed.
type spare struct {
	bytes      []byte
	requests   []*pml.Request
	indices    []int
	send, recv [][]byte // a v-form's parts; empty in the pool
	extents    []extent
}

func (p *pools) takeSpare() *spare {
	if s, ok := p.spares.Get().(*spare); ok {
		return s
	}
	return new(spare)
}

// giveBack returns a spare that holds parts.
func (p *pools) giveBack(s *spare) {
	clear(s.send)
	clear(s.recv)
	s.send, s.recv = s.send[:0], s.recv[:0]
	p.spares.Put(s)
}
