package progress

import (
	"errors"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
)

// A WaitSet tells one goroutine which of many requests have completed, at a constant cost for
// each. The goroutine gives each request an index, and the request's completion queues that index.
//
// As with any observer, an index is only a hint. It also comes when the request's copy wants
// help, and it may come late, when the index stands for another request.
type WaitSet struct {
	pending   func() []*pml.Request
	observers []*pml.Observer // by index; nil until one is needed
	batch     []int           // taken from queue
	next      int             // in batch

	mu     sync.Mutex
	queue  []int
	armed  bool        // signal is in flight
	signal pml.Request // stands for all the requests in the wait loop
}

// errSignalled completes the signal, so that parking does not take a hint for a success.
var errSignalled = errors.New("an index is queued")

// Init readies s. A dump calls pending, with the waiting rank's token, for the requests that it watches.
func (s *WaitSet) Init(pending func() []*pml.Request) { s.pending, s.signal.Owner = pending, s }

// Purpose implements pml.Owner for the signal, which has none of its own.
func (*WaitSet) Purpose() pml.Purpose { return pml.Purpose{} }

// Watch has index queued once req is done. The caller holds the token of the request's rank.
// Polls says whether the goroutine has a thread to poll on.
func (s *WaitSet) Watch(index int, req *pml.Request, polls bool) {
	if missing := index + 1 - len(s.observers); missing > 0 {
		s.observers = slices.Grow(s.observers, missing)[:index+1]
	}
	if s.observers[index] == nil {
		s.observers[index] = new(pml.Observer)
		s.observers[index].Init(func() { s.Push(index) })
	}
	s.observers[index].SetPolling(polls)
	if !s.observers[index].Watch([]*pml.Request{req}, 1) {
		s.Push(index)
	}
}

// Forget ends the Watch of a request that is not done.
func (s *WaitSet) Forget(index int, req *pml.Request) {
	s.observers[index].Forget([]*pml.Request{req})
}

// Push queues an index. Any goroutine may call it.
func (s *WaitSet) Push(index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, index)
	if s.armed {
		s.armed = false
		s.signal.Complete(errSignalled)
	}
}

// Pop returns the next index of the batch, or reports false.
func (s *WaitSet) Pop() (index int, ok bool) {
	if s.next == len(s.batch) {
		return 0, false
	}
	s.next++
	return s.batch[s.next-1], true
}

// Refill follows a Pop that has failed. It makes the queue the next batch, and reports whether that has an index.
func (s *WaitSet) Refill() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batch, s.queue, s.next = s.queue, s.batch[:0], 0
	return len(s.batch) > 0
}

// Shuffle follows a Refill. It puts the batch in an order, for which choose picks one of n.
func (s *WaitSet) Shuffle(choose func(n int) int) {
	for i := range s.batch {
		j := choose(i + 1)
		s.batch[i], s.batch[j] = s.batch[j], s.batch[i]
	}
}

// arm starts the signal, unless an index is queued.
func (s *WaitSet) arm() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.signal.Prepare(pml.Task, nil)
	s.armed = len(s.queue) == 0
	return s.armed
}

// Polls reports whether the rank has a thread on which it polls while it waits.
func (r *Rank) Polls() bool { return r.policy.Placement != Oversubscribed || r.box.Polled() }

// WaitFor returns once s has an index queued. It does not look at the requests, so Kick must
// have been called for each.
func (r *Rank) WaitFor(s *WaitSet) {
	if s.arm() {
		r.Wait(nil, []*pml.Request{&s.signal}, Any, SpinAsUsual) //nolint:staticcheck // each request's own context ends it
	}
}

// Kick does for one request, ahead of time, what a wait does to make progress strong.
func (r *Rank) Kick(req *pml.Request) {
	if !req.IsSend() || r.fifos.Load() == 0 {
		return
	}
	if box := r.mailboxes[req.Envelope.Dest()]; box != nil {
		r.box.Unlock()
		box.Kick()
		r.box.Lock()
	}
}
