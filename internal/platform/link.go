package platform

import "time"

// maxHops is the length of the longest path: two hosts' links and two uplinks.
const maxHops = 4

// A flow is a message in transit. It is assigned to one link of its path, its
// bottleneck, and moves at that link's rate.
type flow struct {
	node[flow] // in bottleneck.assigned; the key is its work until it is assigned
	id         int
	bottleneck *link
	length     int
	hops       [maxHops]hop
}

// A hop is a flow's use of a link.
type hop struct {
	flow           *flow
	link           *link
	share          *share // nil at the bottleneck
	previous, next *hop   // in the share
}

func (f *flow) path() []hop { return f.hops[:f.length] }

// A link is one direction of a cable, or a host's memory.
type link struct {
	capacity uint64
	flows    uint64 // all that cross it
	queued   bool   // in solver.queue

	// The assigned flows all move at rate. served is the work done for each by
	// the time since, and a flow's key is the value of served at which it ends.
	// A change of rate therefore touches no flow.
	assigned heap[flow]
	rate     uint64
	served   uint128
	since    time.Duration
	ending   node[link]  // in solver.endings while a flow is assigned
	watchers heap[share] // the shares that the assigned flows have of other links

	// The other flows, by their bottleneck.
	shares []*share
	index  map[*link]*share // the same, once there have been too many to scan
}

// A share is the flows that cross one link and are assigned to one other.
type share struct {
	// In bottleneck.watchers. A change of the bottleneck's rate concerns link
	// only if the new rate is at least the key.
	node[share]
	link, bottleneck *link
	position         int // in link.shares
	flows            uint64
	first            *hop
}

func newLinks(count int, capacity uint64) []link {
	links := make([]link, count)
	for i := range links {
		links[i].capacity, links[i].ending.item = capacity, &links[i]
	}
	return links
}

func (l *link) servedAt(now time.Duration) uint128 {
	return l.served.plus(product(l.rate, uint64(now-l.since)))
}

func (l *link) setRate(now time.Duration, rate uint64) {
	l.served, l.since, l.rate = l.servedAt(now), now, rate
}

// nextEnd returns when the first of the assigned flows ends.
func (l *link) nextEnd() time.Duration {
	left := l.assigned[0].key.minus(l.served).over(max(l.rate, 1))
	return time.Duration(min(uint64(l.since)+min(left, uint64(Horizon)), uint64(Horizon)))
}

// fairRate returns the rate at which the link is full, if no share goes faster
// than its bottleneck does now. If the shares cannot fill it and no flow is
// assigned, it returns the capacity that they leave instead.
func (l *link) fairRate() (rate, spare uint64, full bool) {
	// Each pass finds more shares that are slower than the rate, and deals out what they leave.
	rate = l.capacity / l.flows
	for rising := l.flows; ; {
		left, others := l.capacity, l.flows
		for _, s := range l.shares {
			if s.bottleneck.rate < rate {
				left, others = left-s.flows*s.bottleneck.rate, others-s.flows
			}
		}
		switch others {
		case 0:
			return 0, left, false
		case rising:
			return rate, 0, true
		}
		rate, rising = left/others, others
	}
}

// maxScanned is how many shares a link finds without its index.
const maxScanned = 16

func (l *link) findShare(bottleneck *link) *share {
	if l.index != nil {
		return l.index[bottleneck]
	}
	for _, s := range l.shares {
		if s.bottleneck == bottleneck {
			return s
		}
	}
	return nil
}

func (l *link) addShare(s *share) {
	s.position = len(l.shares)
	l.shares = append(l.shares, s)
	if l.index != nil {
		l.index[s.bottleneck] = s
	} else if len(l.shares) > maxScanned {
		l.index = map[*link]*share{}
		for _, s := range l.shares {
			l.index[s.bottleneck] = s
		}
	}
}

func (l *link) removeShare(s *share) {
	if last, _ := takeLast(&l.shares); last != s {
		l.shares[s.position], last.position = last, s.position
	}
	if l.index != nil {
		delete(l.index, s.bottleneck)
	}
}

func (s *share) add(h *hop) {
	h.share, h.previous, h.next = s, nil, s.first
	if s.first != nil {
		s.first.previous = h
	}
	s.first = h
	s.flows++
}

func (s *share) remove(h *hop) {
	if h.previous != nil {
		h.previous.next = h.next
	} else {
		s.first = h.next
	}
	if h.next != nil {
		h.next.previous = h.previous
	}
	h.share = nil
	s.flows--
}
