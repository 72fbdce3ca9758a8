package mpi

import (
	"fmt"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/memory"
)

// A Persistent is a send or receive that can be started again and again.
type Persistent struct {
	comm *Comm
	// start comes from a function that is not inlined. Otherwise it would be named after
	// the user's function, and errors would give its line in place of the user's.
	start func() Request

	// starting is 1 while a goroutine is in Start, and guards last. It is no mutex, because a simulation may
	// run another goroutine during a call.
	starting atomic.Uint32
	last     Request
}

// SendInit returns a persistent [Isend]. Each start sends what buf holds then.
//
//go:noinline
func SendInit[T any](c *Comm, buf []T, dest, tag int) *Persistent {
	return &Persistent{comm: c, start: func() Request {
		req, _ := send(c, buf, dest, tag, &callSendInit)
		return req
	}}
}

// RecvInit returns a persistent [Irecv].
//
//go:noinline
func RecvInit[T any](c *Comm, buf []T, source, tag int) *Persistent {
	return &Persistent{comm: c, start: func() Request { return irecv(c, buf, source, tag, &callRecvInit) }}
}

var (
	callSendInit = comm.Call{Name: "Start of SendInit", Mode: pml.Send, Form: comm.Persistent}
	callRecvInit = comm.Call{Name: "Start of RecvInit", Mode: pml.Receive, Form: comm.Persistent}
)

var (
	errNoPersistent = fmt.Errorf("%w: it does not come from SendInit or RecvInit", ErrRequest)
	errActive       = fmt.Errorf("%w: it is still active; wait for the last start first", ErrRequest)
)

// Start starts the operation. If the result of the last start has not been
// taken, it starts nothing and the new request's result is [ErrRequest].
func (p *Persistent) Start() Request {
	if p == nil || p.start == nil {
		return new(Comm).refuse("Start", errNoPersistent)
	}
	if !p.starting.CompareAndSwap(0, 1) {
		return p.comm.refuse("Start", errActive)
	}
	defer memory.Release(&p.starting, 0)
	if comm.Request(p.last).IsActive() {
		return p.comm.refuse("Start", errActive)
	}
	p.last = p.start()
	return p.last
}

// StartAll starts each of ps, in order, and returns their requests.
func StartAll(ps ...*Persistent) []Request {
	reqs := make([]Request, len(ps))
	for i, p := range ps {
		reqs[i] = p.Start()
	}
	return reqs
}
