package comm

import (
	"slices"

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
			if r == nil {
				span = req.rank.span("WaitAll")
			} else {
				r.Unlock()
			}
			r, gathered = req.rank, false
			r.flush()
			r.Lock()
		}
		if req.op == nil {
			continue
		}
		if !gathered && req.isPending() && req.op.Mode != pml.Task && !req.awaitBriefly() {
			gathered = true
			awaitTogether(r, reqs[i:], actors.All)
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

// awaitBriefly reports whether a pending request is done within a moment. The caller holds the token.
func (req Request) awaitBriefly() bool {
	req.op.pins++
	done := req.rank.WaitBriefly(&req.op.Request)
	req.op.pins--
	return done
}

// awaitTogether waits for those of reqs that are r's and pending, and for others, so that it parks at
// most once. Each request's own context cancels it, so the wait needs none. The caller holds the token.
func awaitTogether[H Handle](r *rank, reqs []H, goal actors.Goal, others ...*pml.Request) {
	list := r.waiting[:0]
	list, r.waiting = append(list, others...), nil
	for _, h := range reqs {
		// One that is given twice would complete only once.
		req := Request(h)
		if req.rank == r && req.IsActive() && (goal == actors.Any || !req.op.Done()) &&
			(req.op.pins == 0 || !slices.Contains(list, &req.op.Request)) {
			req.op.pins++
			list = append(list, &req.op.Request)
		}
	}
	if len(list) > 0 {
		r.Wait(endless, list, goal, actors.SpinAsUsual)
	}
	for _, own := range list[len(others):] {
		op, _ := own.Owner.(*operation)
		op.pins--
	}
	clear(list)
	r.waiting = list
}

// WaitAny takes the result of one of the reqs that are not zero, sets it to zero and returns its
// index. That is Undefined if all are zero.
func WaitAny[H Handle](reqs []H) (int, Status, error) {
	i := slices.IndexFunc(reqs, func(h H) bool { return Request(h).rank != nil })
	if i < 0 {
		return Undefined, noRequest, nil
	}
	r := Request(reqs[i]).rank
	defer r.span("WaitAny").End()
	r.flush()
	others := pinOthers(r, reqs)

	isReady := func(h H) bool { req := Request(h); return req.rank != nil && !req.isPending() }
	r.Lock()
	for i = slices.IndexFunc(reqs, isReady); i < 0; i = slices.IndexFunc(reqs, isReady) {
		awaitTogether(r, reqs, actors.Any, others...)
	}
	r.Unlock()

	req := Request(reqs[i])
	reqs[i] = H{}
	req.rank.Lock()
	status, err := req.rank.take(req, "WaitAny")
	req.rank.Unlock()
	return i, status, err
}

// pinOthers pins for good the active requests that are not r's, and has their ranks' messages
// received although nobody polls for them. After that, any goroutine may observe them.
func pinOthers[H Handle](r *rank, reqs []H) (others []*pml.Request) {
	for _, h := range reqs {
		req := Request(h)
		if req.rank == nil || req.rank == r {
			continue
		}
		req.Done()
		req.rank.Lock()
		if req.IsActive() {
			req.op.pins++
			others = append(others, &req.op.Request)
		}
		req.rank.Unlock()
	}
	return others
}
