package mpi

import (
	"cmp"
	"context"
	"slices"
)

// WaitAll waits for all of reqs, even after an error, and returns the first error.
func WaitAll(reqs ...Request) error {
	if c := firstPending(reqs); c != nil {
		c.await(reqs, true)
	}
	var first error
	for _, r := range reqs {
		_, err := r.Wait()
		first = cmp.Or(first, err)
	}
	return first
}

// WaitAny waits for one of the requests in reqs that are not zero, sets it to
// zero, and returns its index and result. The index is Undefined if all are zero.
func WaitAny(reqs []Request) (int, Status, error) {
	for {
		for i, r := range reqs {
			if r.op != nil && r.pending() == nil {
				reqs[i] = Request{}
				status, err := r.Wait()
				return i, status, err
			}
		}
		if c := firstPending(reqs); c != nil {
			c.await(reqs, false)
		} else if !slices.ContainsFunc(reqs, func(r Request) bool { return r.op != nil }) {
			return Undefined, Status{}, nil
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

func firstPending(reqs []Request) *Comm {
	for _, r := range reqs {
		if c := r.pending(); c != nil {
			return c
		}
	}
	return nil
}

// await has c's rank wait for all of reqs, or for one, so that it goes to sleep
// at most once. It may return early, and takes no result.
func (c *Comm) await(reqs []Request, all bool) {
	s, actor, spentSeen := c.pools.takeSpare(), c.comm.Actor, false
	s.requests, s.indices = s.requests[:0], s.indices[:0]
	for i, r := range reqs {
		switch {
		case r.op == nil:
		case !r.enter():
			spentSeen = true
		default:
			s.requests, s.indices = append(s.requests, &r.op.Request), append(s.indices, i)
			if !r.op.Done() && r.op.comm.comm.Actor != actor {
				r.Done() // this goroutine will not drain that rank's mailbox
			}
		}
	}
	// Each request's own context cancels it, so the wait needs none.
	var endless context.Context
	switch {
	case all:
		actor.WaitAll(endless, s.requests)
	case !spentSeen:
		actor.WaitAny(endless, s.requests)
	}
	for _, i := range s.indices {
		reqs[i].leave()
	}
	c.pools.spares.Put(s)
}
