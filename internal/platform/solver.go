package platform

import "time"

// A solver keeps the rates of flows max-min fair as flows come and go.
//
// The rates are those of progressive filling: all flows speed up together, one
// unit at a time, and a link that cannot give another unit to each of its
// rising flows stops them all. That depends on no order among flows or links,
// so flows that are alike get exactly the same rate.
//
// The solver gets there by relaxation, from the previous rates. It visits a
// link whose flows have changed, computes the link's fair rate, assigns to it
// the flows that are faster, and queues the links that this concerns. Once
// every link has been visited, none offers less than the lowest rate of the
// solution, so the flows of that rate are settled at their link's next visit.
// The same then holds for the next rate, and so on.
//
// A visit costs a step for each bottleneck among the link's flows, and a heap
// operation for each flow that moves. It does not depend on how many flows stay.
// Where irregular traffic fills many links, one flow can change the rates of
// all, and then all are visited.
type solver struct {
	now      time.Duration
	arrivals []*flow    // started, and not yet assigned
	queue    []*link    // to be visited
	visiting []*link    // the previous round of the queue
	endings  heap[link] // by nextEnd
	unused   []*share
	steps    int // counts the work done, for tests of its growth
}

// advance moves the clock. The changes of the instant that it leaves take effect first.
func (s *solver) advance(now time.Duration) {
	if now > s.now {
		s.solve()
		s.now = now
	}
}

func (s *solver) start(f *flow, path []*link, work uint128) {
	f.key, f.length = work, len(path)
	for i, l := range path {
		f.hops[i].flow, f.hops[i].link = f, l
		l.flows++
	}
	s.arrivals = append(s.arrivals, f)
}

// first returns the flow that ends first at the rates of the last solution.
func (s *solver) first() (f *flow, at time.Duration, ok bool) {
	if len(s.endings) == 0 {
		return nil, 0, false
	}
	top := s.endings[0]
	return top.item.assigned[0].item, max(time.Duration(top.key.low), s.now), true
}

func (s *solver) finish(f *flow) {
	for i := range f.path() {
		f.hops[i].link.flows--
	}
	s.unassign(f)
	s.schedule(f.bottleneck)
}

func (s *solver) solve() {
	for _, f := range s.arrivals {
		s.assign(f, likelyBottleneck(f), f.key)
	}
	s.arrivals = s.arrivals[:0]
	for len(s.queue) > 0 {
		s.visiting, s.queue = s.queue, s.visiting[:0]
		for _, l := range s.visiting {
			if l.flows > 0 {
				s.visit(l)
			}
			l.queued = false
		}
	}
}

// likelyBottleneck returns the link of f's path with the least capacity for each flow.
func likelyBottleneck(f *flow) *link {
	best := f.hops[0].link
	for i := 1; i < f.length; i++ {
		if l := f.hops[i].link; product(l.capacity, best.flows).less(product(best.capacity, l.flows)) {
			best = l
		}
	}
	return best
}

func (s *solver) visit(l *link) {
	s.steps += 1 + len(l.shares)
	rate, spare, full := l.fairRate()
	if full {
		s.takeFaster(l, rate)
	}
	if len(l.assigned) > 0 && rate != l.rate {
		l.setRate(s.now, rate)
		s.notify(l, 0)
	}
	s.schedule(l)
	// A link with room lets each flow gain an equal part of it unannounced.
	headroom := spare / l.flows
	for _, sh := range l.shares {
		var threshold uint128
		if headroom > 0 {
			threshold.low = sh.bottleneck.rate + headroom
		}
		sh.bottleneck.watchers.update(&sh.node, threshold)
	}
}

// takeFaster assigns to l the flows that cross it faster than rate.
func (s *solver) takeFaster(l *link, rate uint64) {
	for i := len(l.shares) - 1; i >= 0; i-- { // backwards, as an empty share is replaced by the last
		sh := l.shares[i]
		from := sh.bottleneck
		if from.rate <= rate {
			continue
		}
		served := from.servedAt(s.now)
		for range sh.flows {
			f := sh.first.flow
			s.unassign(f)
			s.assign(f, l, f.key.minus(served))
		}
		s.schedule(from)
	}
}

// notify queues the links that l's new rate concerns, from index i of its watchers down.
func (s *solver) notify(l *link, i int) {
	if i < len(l.watchers) && l.watchers[i].key.low <= l.rate {
		s.steps++
		s.enqueue(l.watchers[i].item.link)
		s.notify(l, 2*i+1)
		s.notify(l, 2*i+2)
	}
}

func (s *solver) enqueue(l *link) {
	if !l.queued && l.flows > 0 {
		l.queued = true
		s.queue = append(s.queue, l)
	}
}

// schedule brings l's place in endings up to date.
func (s *solver) schedule(l *link) {
	switch listed := s.endings.contains(&l.ending); {
	case len(l.assigned) > 0 && listed:
		s.endings.update(&l.ending, uint128{low: uint64(l.nextEnd())})
	case len(l.assigned) > 0:
		s.endings.push(&l.ending, uint128{low: uint64(l.nextEnd())})
	case listed:
		s.endings.remove(&l.ending)
	}
}

// assign makes l the bottleneck of a flow that has that much work left.
func (s *solver) assign(f *flow, l *link, work uint128) {
	s.steps++
	if len(l.assigned) == 0 {
		l.setRate(s.now, l.capacity/l.flows) // a guess until the visit
	}
	f.bottleneck = l
	l.assigned.push(&f.node, l.servedAt(s.now).plus(work))
	s.enqueue(l)
	for i := range f.path() {
		if h := &f.hops[i]; h.link != l {
			s.shareOf(h.link, l).add(h)
			s.enqueue(h.link)
		}
	}
}

func (s *solver) unassign(f *flow) {
	f.bottleneck.assigned.remove(&f.node)
	for i := range f.path() {
		h := &f.hops[i]
		s.enqueue(h.link)
		sh := h.share
		if sh == nil {
			continue
		}
		sh.remove(h)
		if sh.flows == 0 {
			sh.link.removeShare(sh)
			sh.bottleneck.watchers.remove(&sh.node)
			s.unused = append(s.unused, sh)
		}
	}
}

// shareOf finds or adds l's share for a bottleneck.
func (s *solver) shareOf(l, bottleneck *link) *share {
	if sh := l.findShare(bottleneck); sh != nil {
		return sh
	}
	sh, ok := takeLast(&s.unused)
	if !ok {
		sh = new(share)
		sh.item = sh
	}
	sh.link, sh.bottleneck = l, bottleneck
	l.addShare(sh)
	bottleneck.watchers.push(&sh.node, uint128{})
	return sh
}
