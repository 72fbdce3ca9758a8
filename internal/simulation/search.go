package simulation

import (
	"math/rand/v2"
	"slices"
)

// A thread is a sequence of steps that keep their order: a goroutine's, a channel's, or a single event.
type thread struct {
	priority uint64 // the least goes first; 0 until it is drawn
}

func (t *thread) owner() *thread { return t }

// The ranges that priorities lie in.
const (
	band    = 1 << 62
	drawn   = 1
	demoted = 1 + band
	yielded = 1 + 2*band
)

// A search chooses among the enabled steps by the priorities of their threads.
//
// Half of the seeds use PCT: Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with
// Probabilistic Guarantees of Finding Bugs" (2010). A thread keeps a random priority, but at d-1 random steps
// among the first k, the thread that takes the step goes behind all others. With n threads, that finds a bug which
// needs d orderings within k steps with a probability of at least 1/(n k^(d-1)). A run must follow from its seed
// alone, so the seed also picks d, from 1 to maxDepth, and k, a power of two.
//
// The others draw a new priority for each step, which is the basic form of POS: Yuan, Yang and Gu, "Partial
// Order Aware Concurrency Sampling" (2018).
//
// Strict priorities could keep a thread waiting for ever. So a step goes before all that are enabled in later rounds.
type search struct {
	random  *rand.Rand
	enabled heap // by round, and then by priority
	taken   int64
	redraws bool
	changes []int64 // the steps at which PCT demotes a thread

	buffering int  // how many of four sends may be buffered
	late      bool // a frame may be held while the clock moves
}

const (
	maxDepth = 3
	// k is from 2^minStepBits to the steps of a round.
	minStepBits = 3
	roundBits   = 12
)

func newSearch(random *rand.Rand) *search {
	s := &search{random: random, redraws: random.IntN(2) == 0, buffering: [...]int{0, 2, 3, 4}[random.IntN(4)], late: random.IntN(2) == 0}
	steps := int64(1) << (minStepBits + random.IntN(roundBits-minStepBits+1))
	for range random.IntN(maxDepth) {
		s.changes = append(s.changes, random.Int64N(steps))
	}
	return s
}

// entryFor returns the place of a thread's next step.
func (s *search) entryFor(t *thread, st step) entry {
	if t.priority == 0 || s.redraws {
		t.priority = drawn + s.random.Uint64N(band)
	}
	return entry{s.taken >> roundBits, t.priority, st, NoRank}
}

func (s *search) enable(st step) { s.enabled.push(s.entryFor(st.owner(), st)) }

// enableLast lets a step be taken after all that are enabled in this round.
func (s *search) enableLast(st step) {
	s.enabled.push(entry{s.taken >> roundBits, yielded + uint64(s.taken), st, NoRank})
}

func (s *search) next() step {
	if len(s.enabled) == 0 {
		return nil
	}
	st := s.enabled.pop()
	s.count(st.owner())
	return st
}

// count enters a step that t takes.
func (s *search) count(t *thread) {
	if slices.Contains(s.changes, s.taken) {
		t.priority = demoted + s.random.Uint64N(band)
	}
	s.taken++
}

// Searches reports whether the seed chooses among all the orders that MPI allows.
func (s *Scheduler) Searches() bool { return s.search != nil }

// Preempt ends the caller's step, so that a search may choose another thread.
func (s *Scheduler) Preempt() {
	s.mu.Lock()
	e := s.search.entryFor(&s.turn.thread, nil)
	if enabled := s.search.enabled; len(enabled) == 0 || e.precedes(&enabled[0]) {
		s.steps++
		s.search.count(&s.turn.thread)
		s.contexts.lookAtNext()
		s.mu.Unlock()
		return
	}
	w := s.yielder()
	e.step = w
	s.search.enabled.push(e)
	w.suspend()
}

// Choose returns one of the numbers below n.
func (s *Scheduler) Choose(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(n)
}

// Buffers reports whether a send may be over before its receive is posted. Some seeds of a search buffer none, and some all.
func (s *Scheduler) Buffers() bool { return s.search == nil || s.Choose(4) < s.search.buffering }

// Synchronizes reports whether a search has a collective hold every rank until all have entered it. The answer
// is the same for all who name it by the same words. Some seeds do so for none, and some for all.
func (s *Scheduler) Synchronizes(communicator, sequence uint64) bool {
	return Digest(s.seed, communicator, sequence)%2 < [...]uint64{0, 1, 1, 2}[Digest(s.seed, 0)%4]
}
