package simulation

import "github.com/mpigo/mpigo/internal/memory"

// A large job does not fit the processor's cache, so a step finds nothing of its rank there. It would wait
// for some thirty loads from main memory, one after another, which is most of its time. But the timeline shows
// which step comes next. So the memory that each rank uses is on record, and is loaded all at once, a step ahead.

// minPrefetched is the fewest ranks for which that pays.
const minPrefetched = 256

// A footprint is the memory that a rank's steps use.
type footprint struct {
	regions [15]memory.Region // the first is the stack of the goroutine that has parked last
	others  int
}

// How much of a parked goroutine's stack it uses, below and above suspend's frame, until it parks again.
const (
	stackBelow = 512
	stackAbove = 960
)

// Uses enters memory that most steps of a rank use. It affects nothing but speed.
func (s *Scheduler) Uses(rank int, regions ...memory.Region) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.footprint(rank); f != nil {
		f.others += copy(f.regions[1+f.others:], regions)
	}
}

// footprint returns nil unless steps are prefetched.
func (s *Scheduler) footprint(rank int) *footprint {
	if uint(rank) >= uint(len(s.footprints)) {
		return nil
	}
	return &s.footprints[rank]
}

// prefetch loads what the first step on the timeline uses, and the footprints of those that may follow it.
func (s *Scheduler) prefetch() {
	timeline := s.clock.timeline
	if s.footprints == nil || len(timeline) == 0 {
		return
	}
	if f := s.footprint(timeline[0].rank); f != nil {
		memory.Prefetch(f.regions[:1+f.others]...)
	}
	if l, isArrival := timeline[0].step.(*lane); isArrival {
		memory.Prefetch(l.footprint)
	}
	for _, e := range timeline[1:min(len(timeline), 1+arity)] {
		if f := s.footprint(e.rank); f != nil {
			memory.Prefetch(memory.RegionOf(f))
		}
		if l, isArrival := e.step.(*lane); isArrival {
			memory.Prefetch(memory.RegionOf(l))
		}
	}
}

// lanesAhead is how far before its use a lane whose flow has ended is loaded.
const lanesAhead = 8
