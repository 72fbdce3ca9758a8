package comm

import (
	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// Go starts f on a goroutine of the rank. The request has no context, as only f can end it.
func (c *Comm) Go(f func() error) Request {
	r := c.owner
	defer r.span("Go").End()
	r.Lock()
	op := r.newOperation()
	op.prepare(endless, c, "Go")
	op.Prepare(pml.Go, nil)
	g := r.NewGoroutine(&op.Request)
	req := r.request(op)
	r.Go(func() { g.Run(f, r.unwindGoroutine) })
	return req
}

// unwindGoroutine fails the rank for a function that has not returned, and gives its request's result.
func (r *rank) unwindGoroutine(reason any) error {
	return r.FailByGoroutine(actors.Unwinding(reason))
}
