package mpi

import (
	"context"
	"iter"

	"github.com/mpigo/mpigo/internal/comm"
)

// A Request is an operation in flight. It is a small value that may be copied,
// and its zero value is complete. Bad arguments to the call that made it
// surface as its result. Once Wait or Test has returned that, using the request
// again gives [ErrRequest]. If an [Isend] completed at once, only the parameter check detects that.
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
// the status has AnySource and AnyTag. If several are complete it may take any of them,
// and not necessarily the one with the lowest index.
//
// Each call looks at every element of reqs. To wait for many requests, one after
// another, use [WaitEach].
//
//go:noinline
func WaitAny(reqs []Request) (int, Status, error) {
	i, status, err := comm.WaitAny(reqs)
	return i, Status(status), err
}

// A Result is what [Request.Wait] returns.
type Result struct {
	Status
	Err error
}

// WaitEach yields the index and the result of each request in reqs that is not zero, as it
// completes, and sets it to zero first. After one pass over reqs, each costs the same however
// many there are. Leaving the loop early leaves the other requests in reqs, still usable.
//
// The loop's body may call the library. A request that it stores at the index which it was
// given joins the loop, so a server can post its next receive there. One that it stores at
// another index is left for a later loop, and the request that was there leaves this one. If the
// body takes another request's result, it should set that element to zero, or else the loop
// yields [ErrRequest] for it.
func WaitEach(reqs []Request) iter.Seq2[int, Result] {
	return func(yield func(int, Result) bool) { requests(reqs).WaitEach(yield) }
}

// TestEach is [WaitEach] for the requests that are complete now, and never waits. It looks at
// each element of reqs once, in order.
func TestEach(reqs []Request) iter.Seq2[int, Result] {
	return func(yield func(int, Result) bool) { requests(reqs).TestEach(yield) }
}

// requests has the iterators as methods, so that errors and hang reports find their names on the
// stack. The functions above are inlined, which keeps a loop from allocating.
type requests []Request

//go:noinline
func (reqs requests) WaitEach(yield func(int, Result) bool) {
	comm.WaitEach(reqs, func(i int, status comm.Status, err error) bool { return yield(i, Result{Status(status), err}) })
}

//go:noinline
func (reqs requests) TestEach(yield func(int, Result) bool) {
	comm.TestEach(reqs, func(i int, status comm.Status, err error) bool { return yield(i, Result{Status(status), err}) })
}
