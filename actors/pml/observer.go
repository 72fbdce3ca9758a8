package pml

import "sync/atomic"

// A hook is a link in the list of the observers to tell when a request completes.
//
// Links are immutable, and the list changes only at its head, by atomic
// operations. Complete swaps in completed, after which nothing can be added:
// each hook is called exactly once, or its owner learns that it came too late.
//
// Only the goroutine that may use a receive's matcher may add a hook to that receive.
type hook struct {
	observer *Observer
	next     *hook
}

var completed = new(hook)

// Notify arranges for call to be called when r completes, or calls it now. It must not block.
func (r *Request) Notify(call func()) {
	o := &Observer{once: true}
	o.Init(call)
	if !o.watch(r) {
		call()
	}
}

// IsObserved reports whether r is pending and has an observer.
func (r *Request) IsObserved() bool {
	head := r.hooks.Load()
	return head != nil && head != completed
}

// tell completes a request that has been observed.
func (r *Request) tell(err error) {
	for h := r.hooks.Swap(completed); h != nil; h = h.next {
		if err != nil || h.observer.pending.Add(-1) <= 0 {
			h.observer.wake()
		}
	}
}

// askForHelp wakes the observers of r, whose copy has begun. Only a long one is worth waking those that sleep.
func (r *Request) askForHelp(long bool) {
	for h := r.hooks.Load(); h != nil && h != completed; h = h.next {
		if o := h.observer; long && !o.once || o.polls.Load() {
			o.wake()
		}
	}
}

// An Observer waits for some number of requests with a single wake-up.
//
// A wake-up is only a hint. Completions that were meant for an earlier Watch may come
// late and bring it forward, so whoever is woken looks at the requests again.
type Observer struct {
	alone   hook // its link in a list that has no other
	pending atomic.Int64
	wake    func()
	once    bool // it is that of a Notify, which only the completion may wake
	polls   atomic.Bool
}

// Init readies o. The function must not block.
func (o *Observer) Init(wake func()) { o.alone.observer, o.wake = o, wake }

// SetPolling says whether the owner of o polls for its wake-ups, and so can help with short copies too.
func (o *Observer) SetPolling(polls bool) {
	if o.polls.Load() != polls {
		o.polls.Store(polls)
	}
}

// Watch has o woken once need of reqs are done, one has failed, or a copy wants help.
// It reports false if there is nothing to wait for. Forget must follow in either case.
func (o *Observer) Watch(reqs []*Request, need int) (waits bool) {
	o.pending.Store(int64(need))
	done, failed := 0, false
	for _, r := range reqs {
		if !o.watch(r) {
			done++
			failed = failed || r.Err != nil
		}
	}
	return !failed && (done == 0 || o.pending.Add(-int64(done)) > 0)
}

// watch adds o to the hooks of r, unless r is done.
func (o *Observer) watch(r *Request) bool {
	if !r.state.CompareAndSwap(pending, observed) && r.state.Load() == finished {
		return false
	}
	for {
		head, link := r.hooks.Load(), &o.alone
		if head == completed {
			return false
		}
		for h := head; h != nil; h = h.next {
			if h.observer == o {
				return true
			}
		}
		if head != nil {
			link = &hook{observer: o, next: head}
		}
		if r.hooks.CompareAndSwap(head, link) {
			return true
		}
	}
}

// Forget takes o off those of reqs that nobody has begun to observe after it.
func (o *Observer) Forget(reqs []*Request) {
	for _, r := range reqs {
		if head := r.hooks.Load(); head != nil && head.observer == o {
			r.hooks.CompareAndSwap(head, head.next)
		}
	}
}

// Suffice reports whether need of reqs are done, or one has failed.
func Suffice(reqs []*Request, need int) bool {
	for _, r := range reqs {
		if !r.Done() {
			continue
		}
		need--
		if need == 0 || r.Err != nil {
			return true
		}
	}
	return false
}
