package comm

import (
	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// A Handle is Request, or a type that is defined as it.
type Handle interface {
	~struct {
		rank       *rank
		op         *operation
		generation uint32
	}
}

// WaitAll takes the results of all reqs, and returns the first error. It takes a rank's token once
// for all adjacent requests of that rank. Since progress is strong, the order does not matter.
func WaitAll[H Handle](reqs []H) (first error) {
	var r *rank // whose token is held
	var span *Span
	gathered := false
	for i := range reqs {
		req := Request(reqs[i])
		if req.rank != r && req.rank != nil {
			switch {
			case r != nil:
				r.Unlock()
			case req.rank.isUnscheduled():
				return req.rank.unscheduled("WaitAll")
			default:
				span = req.rank.span("WaitAll")
			}
			r, gathered = req.rank, false
			r.flush()
			r.Lock()
		}
		if req.op == nil {
			continue
		}
		if !gathered && req.isPending() && req.op.Mode != pml.Task && (req.op.Room() > maxBrief || !req.awaitBriefly()) {
			gathered = true
			awaitTogether(r, reqs[i:])
		}
		if req.isPending() {
			req.await()
		}
		if _, err := r.take(req, "WaitAll"); err != nil && first == nil {
			first = err
		}
	}
	if r != nil {
		r.Unlock()
	}
	span.End()
	return first
}

// maxBrief is the most bytes of a message that may well arrive within a moment.
const maxBrief = 64 << 10

// awaitBriefly reports whether a pending request is done within a moment. The caller holds the token.
func (req Request) awaitBriefly() bool {
	req.op.pins++
	done := req.rank.WaitBriefly(&req.op.Request)
	req.op.pins--
	return done
}

// awaitTogether waits for those of reqs that are r's and pending, so that it parks at most once.
// Each request's own context cancels it, so the wait needs none. The caller holds the token.
func awaitTogether[H Handle](r *rank, reqs []H) {
	list := r.waiting[:0]
	r.waiting = nil
	for _, h := range reqs {
		// One that is given twice would complete only once.
		if req := Request(h); req.rank == r && req.isPending() && !req.op.listed {
			req.op.pins++
			req.op.listed, list = true, append(list, &req.op.Request)
		}
	}
	for _, req := range list {
		req.Owner.(*operation).listed = false
		r.MarkAwaited(req)
	}
	if len(list) > 0 {
		r.Wait(endless, list, actors.All, actors.SpinAsUsual)
	}
	for _, req := range list {
		req.Owner.(*operation).pins--
	}
	clear(list)
	r.waiting = list
}

// firstRank returns the rank of the first of reqs that is not zero, or nil.
func firstRank[H Handle](reqs []H) *rank {
	for i := range reqs {
		if r := Request(reqs[i]).rank; r != nil {
			return r
		}
	}
	return nil
}

// WaitAny takes the result of one of the reqs that are not zero, sets it to zero and returns its
// index. That is Undefined if all are zero.
func WaitAny[H Handle](reqs []H) (int, Status, error) {
	r := firstRank(reqs)
	if r == nil {
		return Undefined, noRequest, nil
	} else if r.isUnscheduled() {
		return Undefined, Status{}, r.unscheduled("WaitAny")
	}
	defer r.span("WaitAny").End()
	s := r.takeSet(len(reqs))
	i := nextDone(s, reqs)
	if i < 0 && r != nobody {
		r.PollMemory() // a request that completes now need not be watched
	}
	if i < 0 && s.count > 0 && !r.searches() && s.Refill() {
		i = nextDone(s, reqs)
	}
	if i < 0 {
		i = update(s, reqs, !r.searches())
	}
	for ; i < 0; i = nextDone(s, reqs) {
		s.awaitBatch()
	}
	req := Request(reqs[i])
	reqs[i] = H{}
	status, err := s.take(req, "WaitAny")
	s.release()
	return i, status, err
}

// A Visitor gets the index and the result of a request, and reports whether it wants more.
// It is called without a token.
type Visitor func(index int, status Status, err error) bool

// refusesCaller reports whether r is unscheduled. Then it gives visit the error for each of reqs, and leaves them as they are.
func refusesCaller[H Handle](r *rank, call string, reqs []H, visit Visitor) bool {
	if !r.isUnscheduled() {
		return false
	}
	err := r.unscheduled(call)
	for i := range reqs {
		if Request(reqs[i]).rank != nil && !visit(i, Status{}, err) {
			break
		}
	}
	return true
}

// WaitEach takes the result of each of the reqs that are not zero as it completes, and sets it to
// zero. It goes on to wait for a request that visit stores at the index which it was given.
func WaitEach[H Handle](reqs []H, visit Visitor) {
	r := firstRank(reqs)
	if r == nil || refusesCaller(r, "WaitEach", reqs, visit) {
		return
	}
	span := r.span("WaitEach")
	s := r.takeSet(len(reqs))
	update(s, reqs, false)
	// No member lies before first. The loop waits only while reqs still has that one.
	for first, renewed := 0, false; first < len(reqs); {
		if req := s.members[first]; req.rank == nil || req != Request(reqs[first]) {
			s.remove(first)
			first++
			continue
		}
		i := nextDone(s, reqs)
		if i < 0 {
			if renewed && s.rank != nobody {
				s.rank.Test(nil) // or requests that are complete at once would starve the others
			}
			renewed = false
			s.awaitBatch()
			continue
		}
		req := Request(reqs[i])
		reqs[i] = H{}
		status, err := s.take(req, "WaitEach")
		s.rank.Unlock()
		span.End()
		more := visit(i, status, err)
		span = r.span("WaitEach")
		s.rank.Lock()
		if !more {
			break
		}
		if req = Request(reqs[i]); req.rank != nil {
			s.add(i, req)
			renewed = true
		}
	}
	s.release()
}

// TestEach takes the result of each of the reqs that is neither zero nor pending, and sets it to
// zero. It polls once for all adjacent requests of a rank.
func TestEach[H Handle](reqs []H, visit Visitor) {
	r := firstRank(reqs) // whose token is held
	if r == nil || refusesCaller(r, "TestEach", reqs, visit) {
		return
	}
	span := r.span("TestEach")
	r.flush()
	r.Lock()
	polled, found := false, false
	for i := range reqs {
		req := Request(reqs[i])
		if req.rank == nil {
			continue
		}
		if req.rank != r {
			r.Unlock()
			r, polled = req.rank, false
			r.flush()
			r.Lock()
		}
		if req.isPending() {
			if polled && !req.needsAdvance() {
				r.Kick(&req.op.Request)
			} else {
				req.advance()
			}
			polled = true
		}
		if req.isPending() {
			continue
		}
		reqs[i], found = H{}, true
		status, err := r.take(req, "TestEach")
		r.Unlock()
		span.End()
		span = nil
		if !visit(i, status, err) {
			return
		}
		r.Lock()
	}
	r.Unlock()
	span.End()
	if !found {
		r.Yield() // the peer may need this core
	}
}

// needsAdvance reports whether a pending request has a copy to help with, or a context that has ended.
func (req Request) needsAdvance() bool {
	return req.op.NeedsHelp() || req.op.ctx != nil && req.op.ctx.Err() != nil
}
