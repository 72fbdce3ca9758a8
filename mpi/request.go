package mpi

import (
	"context"

	"github.com/mpigo/mpigo/internal/comm"
)

// A Request is an operation in flight. It is a small value that may be copied,
// and its zero value is complete. Bad arguments to the call that made it
// surface as its result. Once Wait or Test has returned that, using the request
// again gives [ErrRequest]. For an [Isend] that was complete at once, that takes the parameter check.
//
// Progress is strong: once a send and its receive have both been started, they
// complete even if one side is computing.
type Request comm.Request

// Wait waits for the operation and returns its result. The status of a send or a
// collective is zero, and that of the zero Request has AnySource and AnyTag.
func (r Request) Wait() (Status, error) {
	status, err := comm.Request(r).Wait()
	return Status(status), err
}

// Test is [Request.Wait], but reports false instead of waiting.
func (r Request) Test() (Status, bool, error) {
	status, done, err := comm.Request(r).Test()
	return Status(status), done, err
}

// Done returns a channel that is closed when the operation has completed, for
// use in a select. Call Wait then for the result.
func (r Request) Done() <-chan struct{} { return comm.Request(r).Done() }

// Cancel withdraws the operation unless it has matched. Wait then gives
// context.Canceled, or else the operation's result. Cancelling a collective that
// has not completed revokes its communicator.
func (r Request) Cancel() { comm.Request(r).Cancel(context.Canceled) }

// WaitAll waits for all of reqs, even after an error, and returns the first error.
//
//go:noinline
func WaitAll(reqs ...Request) (first error) {
	return comm.WaitAll(reqs) // inlined into another package, this would move reqs to the heap
}

// WaitAny waits for one of the requests in reqs that are not zero, sets it to
// zero, and returns its index and result. If all are zero, the index is Undefined and
// the status has AnySource and AnyTag.
//
//go:noinline
func WaitAny(reqs []Request) (int, Status, error) {
	i, status, err := comm.WaitAny(reqs)
	return i, Status(status), err
}
