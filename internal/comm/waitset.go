package comm

import (
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// A waitSet follows a slice of requests for one call of WaitAny or WaitEach at a time. Its rank
// keeps it between calls, so that the next pays only for the elements that have changed.
//
// Each member is pending and watched, or else its index is queued. The caller of a method holds
// the token of the set's rank, which the method may release meanwhile.
type waitSet struct {
	actors.WaitSet
	rank    *rank
	members []Request // by index in the slice; zero where there is none, also beyond the length
	count   int       // of those that are not zero
}

// takeSet takes the token, and returns a set with n indices for the caller alone. If a panic
// comes before its release, it is left to the collector.
func (r *rank) takeSet(n int) *waitSet {
	r.flush()
	r.Lock()
	s := r.waitSet
	r.waitSet = nil
	if s == nil {
		s, _ = r.process.pools.waitSets.Get().(*waitSet)
	}
	if s == nil {
		s = new(waitSet)
		s.Init(s.pending)
	}
	s.rank = r
	s.resize(n)
	return s
}

// release leaves a set that has members with its rank, and releases the token.
func (s *waitSet) release() {
	r := s.rank
	if s.count > 0 {
		s, r.waitSet = r.waitSet, s
	}
	if s != nil {
		s.resize(0)
	}
	if s != nil && r.simulation() == nil { // which must not depend on the late hints in what a pool has kept
		s.rank = nil
		r.process.pools.waitSets.Put(s)
	}
	r.Unlock()
}

// resize removes the members from index n on, or makes room for those before it.
func (s *waitSet) resize(n int) {
	for i := n; i < len(s.members) && s.count > 0; i++ {
		s.remove(i)
	}
	s.members = slices.Grow(s.members, max(n-len(s.members), 0))[:n]
}

// add makes req, unless it is zero, the member at an index that has none.
func (s *waitSet) add(i int, req Request) {
	if req.rank == nil {
		return
	}
	if s.rank == nobody && req.rank != nobody { // who cannot wait
		nobody.Unlock()
		s.rank = req.rank
		s.rank.Lock()
	}
	s.members[i] = req
	s.count++
	switch {
	case req.rank != s.rank:
		s.watchForeign(i, req)
	case req.isPending():
		s.Watch(i, &req.op.Request, s.rank.Polls())
		s.rank.Kick(&req.op.Request)
	default:
		s.Push(i)
	}
}

// watchForeign watches a request of another rank, and has that rank's messages received although
// nobody polls for them. It pins the request for good, so that it may be read without its token.
func (s *waitSet) watchForeign(i int, req Request) {
	s.rank.Unlock()
	defer s.rank.Lock()
	req.Done()
	req.rank.Lock()
	defer req.rank.Unlock()
	if req.IsActive() {
		req.op.pins++
		s.Watch(i, &req.op.Request, false)
	} else {
		s.Push(i)
	}
}

// remove leaves an index without a member.
func (s *waitSet) remove(i int) {
	req := s.members[i]
	if req.rank == nil {
		return
	}
	if req.isPending() {
		s.Forget(i, &req.op.Request)
	}
	s.members[i] = Request{}
	s.count--
}

// pending returns the requests of the members that are.
func (s *waitSet) pending() (reqs []*pml.Request) {
	for _, req := range s.members {
		if req.isPending() {
			reqs = append(reqs, &req.op.Request)
		}
	}
	return reqs
}

// nextDone returns the index of a member of the current batch that is not pending and that reqs
// still has, or else -1. It removes that member, and those that it finds replaced.
func nextDone[H Handle](s *waitSet, reqs []H) int {
	for i, ok := s.Pop(); ok; i, ok = s.Pop() {
		if i >= len(s.members) {
			continue
		}
		switch req := s.members[i]; {
		case req.rank == nil:
		case req != Request(reqs[i]):
			s.remove(i)
		case !req.isPending():
			s.remove(i)
			return i
		case req.rank == s.rank && req.op.NeedsHelp():
			req.advance()
		}
	}
	return -1
}

// awaitBatch follows a nextDone that has found nothing, in a set that has a member.
func (s *waitSet) awaitBatch() {
	if !s.Refill() {
		s.rank.WaitFor(&s.WaitSet)
		s.Refill()
	}
	if s.rank.searches() {
		s.Shuffle(s.rank.simulation().Choose)
	}
}

// update makes the members those of reqs. If eager is set, it stops at the first new request that
// is not pending and returns its index. Otherwise it returns -1.
func update[H Handle](s *waitSet, reqs []H, eager bool) int {
	// All leave before any joins, so that a request which has moved never has two observers.
	members, from, to := s.members[:len(reqs)], len(reqs), 0
	for i := range reqs {
		if req := Request(reqs[i]); req != members[i] {
			s.remove(i)
			if eager && req.rank == s.rank && !req.isPending() {
				return i
			}
			from, to = min(from, i), i+1
		}
	}
	for i := from; i < to; i++ {
		if members[i].rank == nil {
			s.add(i, Request(reqs[i]))
		}
	}
	return -1
}

// take is that of the request's rank, for one that is not pending.
func (s *waitSet) take(req Request, taker string) (status Status, err error) {
	if req.rank == s.rank {
		status, err = s.rank.take(req, taker)
	} else {
		s.rank.Unlock()
		req.rank.Lock()
		status, err = req.rank.take(req, taker)
		req.rank.Unlock()
		s.rank.Lock()
	}
	if err == nil {
		s.rank.Monitor.Record(actors.Progressed)
	}
	return status, err
}
