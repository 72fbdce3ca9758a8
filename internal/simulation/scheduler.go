package simulation

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/platform"
)

// A Scheduler is one run.
type Scheduler struct {
	Platform platform.Platform

	seed    uint64
	search  *search       // nil if the platform takes time
	changed chan struct{} // tells Run that the turn has ended, or that a step is enabled while nobody has it
	events  sync.Mutex    // held during an event; only a run that has gone on without a goroutine needs that

	holder atomic.Pointer[goroutine] // follows turn, for those who do not hold mu

	mu         sync.Mutex // guards the rest, and all steps
	random     *rand.Rand
	woken      []step // if there is no search: these go before all that is on the timeline
	clock      clock
	network    network
	contexts   contexts
	polls      polls
	footprints []footprint // by rank, or nil
	turn       *goroutine  // the one that has it or has had it last
	running    bool        // somebody has the turn
	live       int         // goroutines that have not ended
	steps      uint64
}

// New returns a run of so many ranks on a valid platform.
func New(p platform.Platform, ranks int, seed uint64) *Scheduler {
	s := &Scheduler{Platform: p, seed: seed, changed: make(chan struct{}, 1), random: rand.New(rand.NewPCG(mix(seed), mix(^seed)))}
	if !p.TakesTime() {
		s.search = newSearch(s.random)
	} else if ranks >= minPrefetched {
		s.footprints = make([]footprint, ranks)
	}
	s.clock.flows = platform.NewNetwork[*lane](p, ranks)
	perHost := max(p.RanksPerHost, 1)
	s.clock.blockSize, s.clock.blockMask = max(minBlock/perHost, 1)*perHost, uint64(s.random.Uint32())
	s.contexts.byDone = make(map[<-chan struct{}]*watched)
	s.polls.patience, s.clock.patience = max(patientPolls/ranks, minPatientPolls), patientSteps+ranks*patientStepsPerRank
	s.network.ports = make([]port, ranks-NoRank)
	s.turn = &goroutine{scheduler: s, rank: NoRank}
	return s
}

// A step is what can happen next.
type step interface {
	// take is called with mu, which it may release meanwhile. It reports whether it has passed the turn on.
	take(s *Scheduler) (passed bool)
	// owner returns the thread that the step belongs to.
	owner() *thread
}

// An event is a step that calls a function, which must not wait.
type event struct {
	thread
	call func()
}

func (e *event) take(s *Scheduler) bool {
	s.beginEvent()
	defer s.endEvent()
	e.call()
	return false
}

// beginEvent releases mu until endEvent.
func (s *Scheduler) beginEvent() {
	s.mu.Unlock()
	s.events.Lock()
}

func (s *Scheduler) endEvent() {
	s.events.Unlock()
	s.mu.Lock()
}

// enable lets a step be taken now.
func (s *Scheduler) enable(st step) {
	if s.search != nil {
		s.search.enable(st)
	} else {
		s.woken = append(s.woken, st)
	}
	s.signalIfIdle()
}

// soon is enable for a step whose order among others of this instant is the seed's to choose.
func (s *Scheduler) soon(rank int, st step) {
	if s.search != nil {
		s.enable(st)
	} else {
		s.at(s.clock.now, rank, st)
		s.signalIfIdle()
	}
}

func (s *Scheduler) signalIfIdle() {
	if !s.running {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

// pass gives up the turn, and releases mu.
func (s *Scheduler) pass() {
	defer s.mu.Unlock()
	s.running, s.contexts.stale = true, true
	for st := s.next(); st != nil; st = s.next() {
		s.steps++
		if st.take(s) {
			return
		}
	}
	s.running = false
	s.signalIfIdle()
}

// next returns the step to take, or nil if there is none at any time.
func (s *Scheduler) next() step {
	c := &s.contexts
	c.lookAtNext()
	s.hurry()
	for {
		if st := s.nextNow(); st != nil {
			return st
		}
		if noticed := c.stale && c.lookAtAll(); !noticed && !s.advance() && !c.lookAtAll() {
			return nil
		}
	}
}

// nextNow is next for the present instant.
func (s *Scheduler) nextNow() step {
	switch c, last := &s.clock, len(s.woken)-1; {
	case c.isDue(c.faults):
		return c.faults.pop()
	case s.search != nil:
		for c.isDue(c.timeline) {
			s.search.enable(c.pop())
		}
		return s.search.next()
	case last >= 0:
		st := s.woken[last]
		s.woken = s.woken[:last]
		return st
	case c.isDue(c.timeline):
		st := c.pop()
		s.prefetch()
		return st
	}
	return nil
}

// mix is the finalizer of SplitMix64, so that seeds which are close have nothing in common.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Digest returns a digest that continues sum with some words.
func Digest(sum uint64, words ...uint64) uint64 {
	for _, word := range words {
		sum = mix(sum ^ word)
	}
	return sum
}
