package pml

import "sync/atomic"

// A hook is a link in the list of the functions to call when a request completes.
//
// Links are immutable, and the list changes only at its head, by atomic
// operations. Complete swaps in completed, after which nothing can be added:
// each hook is called exactly once, or its owner learns that it came too late.
//
// Only the goroutine that may use a receive's matcher may add a hook to that receive.
type hook struct {
	observer *Observer
	call     func() // if there is no observer
	next     *hook
}

var completed = new(hook)

// firstHook returns the head of the list, for one who wants to add to it.
func (r *Request) firstHook() *hook {
	if !r.state.CompareAndSwap(pending, observed) && r.state.Load() == finished {
		return completed
	}
	return r.hooks.Load()
}

// Notify arranges for call to be called when r completes, or calls it now. It must not block.
func (r *Request) Notify(call func()) {
	for {
		head := r.firstHook()
		if head == completed {
			call()
			return
		}
		if r.hooks.CompareAndSwap(head, &hook{call: call, next: head}) {
			return
		}
	}
}

// tell completes a request that has been observed.
func (r *Request) tell(err error) {
	for h := r.hooks.Swap(completed); h != nil; h = h.next {
		switch o := h.observer; {
		case o == nil:
			h.call()
		case err != nil || o.pending.Add(-1) <= 0:
			o.wake()
		}
	}
}

// wake wakes the observers of r, although it is not done.
func (r *Request) wake() {
	for h := r.hooks.Load(); h != nil; h = h.next {
		if h.observer != nil {
			h.observer.wake()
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
}

// Init readies o. The function must not block.
func (o *Observer) Init(wake func()) { o.alone.observer, o.wake = o, wake }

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
	for {
		head, link := r.firstHook(), &o.alone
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

// Forget takes o off those of reqs that nobody else observes.
func (o *Observer) Forget(reqs []*Request) {
	for _, r := range reqs {
		if r.hooks.Load() == &o.alone {
			r.hooks.CompareAndSwap(&o.alone, nil)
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
