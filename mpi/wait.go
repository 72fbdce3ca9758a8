package mpi

import (
	"cmp"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// WaitAll waits for all of reqs, even after an error, and returns the first error.
func WaitAll(reqs ...Request) (first error) {
	if c := instrumented(reqs); c != nil {
		defer c.span("WaitAll").end()
	} else {
		reqs, first = reap(reqs)
	}
	var entered []int
	if c := firstPending(reqs); c != nil {
		s := c.pools.takeSpare()
		defer c.pools.spares.Put(s)
		s.enter(c, reqs)
		c.comm.Actor.WaitAll(endless, s.requests)
		entered = s.indices
	}
	for i, r := range reqs {
		var err error
		if len(entered) > 0 && entered[0] == i {
			entered = entered[1:]
			r.op.wait()
			_, err = r.take("WaitAll")
		} else {
			_, err = r.wait("WaitAll", false)
		}
		first = cmp.Or(first, err)
	}
	return first
}

// reap takes the results of the leading requests that are done, or soon will be,
// for one atomic operation each. It returns the rest, and the first error.
func reap(reqs []Request) (rest []Request, first error) {
	var owner *Comm
	var head, tail *operation
	count := 0
	for ; len(reqs) > 0; reqs = reqs[1:] {
		r := reqs[0]
		op, unused := r.op, uint64(r.generation)<<32
		if op == nil {
			continue
		}
		if op.instrumented || !op.Done() && !r.linger() || !op.life.CompareAndSwap(unused, unused+oneGeneration) {
			break
		}
		if op.Err != nil || op.decode != nil || op.Ticket != (pml.Ticket{}) || op.done.Load() != nil || owner != nil && op.comm != owner {
			_, err := op.finishIn("WaitAll")
			first = cmp.Or(first, err)
			continue
		}
		if owner == nil {
			owner, tail = op.comm, op
		}
		op.comm, op.Buf, op.burst, op.next, head = nil, nil, false, head, op
		count++
	}
	if owner != nil {
		owner.comm.Actor.EndBursts()
		owner.pools.restock(head, tail, count)
	}
	return reqs, first
}

// linger polls for a moment, and reports whether the request is done.
func (r Request) linger() bool {
	if !r.enter() {
		return false
	}
	done := r.op.Done() || r.op.comm.comm.Actor.Linger(&r.op.Request)
	r.leave()
	return done
}

// WaitAny waits for one of the requests in reqs that are not zero, sets it to
// zero, and returns its index and result. If all are zero, the index is Undefined and
// the status has AnySource and AnyTag.
func WaitAny(reqs []Request) (int, Status, error) {
	if c := instrumented(reqs); c != nil {
		defer c.span("WaitAny").end()
	}
	for {
		for i, r := range reqs {
			if r.op != nil && r.pending() == nil {
				reqs[i] = Request{}
				status, err := r.wait("WaitAny", false)
				return i, status, err
			}
		}
		if c := firstPending(reqs); c != nil {
			c.awaitAny(reqs)
		} else if !slices.ContainsFunc(reqs, func(r Request) bool { return r.op != nil }) {
			return Undefined, noRequest, nil
		}
	}
}

// pending returns the communicator of a request that Wait would wait for, or nil.
func (r Request) pending() *Comm {
	if r.op == nil || !r.enter() {
		return nil
	}
	defer r.leave()
	if r.op.Done() {
		return nil
	}
	return r.op.comm
}

// instrumented returns the communicator of the first request in use, if that has instruments.
func instrumented(reqs []Request) *Comm {
	for _, r := range reqs {
		switch {
		case r.op == nil:
		case !r.op.instrumented:
			return nil
		case r.enter():
			c := r.op.comm
			r.leave()
			return c
		}
	}
	return nil
}

func firstPending(reqs []Request) *Comm {
	for _, r := range reqs {
		if c := r.pending(); c != nil {
			return c
		}
	}
	return nil
}

// awaitAny has c's rank wait until one of reqs is done or spent.
func (c *Comm) awaitAny(reqs []Request) {
	s := c.pools.takeSpare()
	if s.enter(c, reqs) {
		c.comm.Actor.WaitAny(endless, s.requests)
	}
	for _, i := range s.indices {
		reqs[i].leave()
	}
	c.pools.spares.Put(s)
}

// enter enters reqs and lists them, so that c's rank can wait for them together
// and go to sleep at most once. It reports whether none was spent. Each
// request's own context cancels it, so that wait needs none.
func (s *spare) enter(c *Comm, reqs []Request) (all bool) {
	s.requests, s.indices, all = s.requests[:0], s.indices[:0], true
	for i, r := range reqs {
		switch {
		case r.op == nil:
		case !r.enter():
			all = false
		case uint32(r.op.life.Load()) > 1 && slices.Contains(s.requests, &r.op.Request):
			r.leave() // it is in reqs twice, and would complete only once
		default:
			s.requests, s.indices = append(s.requests, &r.op.Request), append(s.indices, i)
			if !r.op.Done() && r.op.comm.comm.Actor != c.comm.Actor {
				r.Done() // this goroutine will not drain that rank's mailbox
			}
		}
	}
	return all
}
