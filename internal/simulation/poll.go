package simulation

import "time"

// A poll is a call that has returned at once, in what may be a loop that waits. So it must let others run and time pass.
//
// It takes pollTime. But a long wait would then take too many, and no poll shows whether its loop waits or works. So a
// goroutine that goes on repeating it in vain, while something is to happen later or while it watches the clock,
// begins to take longer: twice as long for each further sixteenth of its patience. The wait still ends on time if a
// frame or another goroutine of the rank ends it.
//
// A search predicts no time, and is repeated for many seeds. There the first polls take none, and the next soon take a tenth of a millisecond.
const (
	pollTime     = 50 * time.Nanosecond
	maxDoublings = 40
	maxClockPoll = time.Millisecond // if nothing is to happen later, which would end the loop

	patientPolls    = 100_000 // that the ranks share
	minPatientPolls = 1024

	pollsPerQuickDoubling = 64
	maxQuickDoublings     = 11
	manyPolls             = 4096 // take time in a search even if they are no repeats
)

// quickDoublings returns how many a run makes before its patience is at an end.
func (s *Scheduler) quickDoublings() int {
	if s.search == nil {
		return 0
	}
	return maxQuickDoublings
}

// MaxPolls is how many make a deadlock if nothing else happens, and manyPolls of them are on one goroutine.
const MaxPolls = 1_000_000

// polls is what a scheduler knows about them.
type polls struct {
	waiting   map[int][]*Waiter // by rank: those that are taking time
	patience  int               // how many repeats a goroutine makes before they take longer
	fruitless int               // since anything else has happened
	deadlock  func()
}

// polling is what it knows about those of a goroutine.
type polling struct {
	ended     time.Duration // when the last did
	all       int           // since time has passed otherwise
	repeats   int           // calls of Poll since the rank was last alerted
	alerts    uint64        // the rank's, at the last
	readClock bool          // since the last
}

// Poll makes one for a message or a request.
func (s *Scheduler) Poll() {
	s.mu.Lock()
	p, alerts := &s.turn.polling, s.network.port(s.turn.rank).alerts
	if p.alerts != alerts {
		p.alerts, p.repeats = alerts, 0
	}
	p.repeats++
	if s.polls.fruitless++; s.clock.expects() || p.readClock {
		s.polls.fruitless = 0
	} else if s.polls.fruitless >= MaxPolls && p.repeats >= manyPolls {
		s.spawn(NoRank, s.polls.deadlock)
	}
	s.poll(p.repeats)
}

// PollMemory makes one for a read of a window that has had the same result so many times before.
func (s *Scheduler) PollMemory(repeats int) {
	s.mu.Lock()
	s.poll(repeats)
}

// poll releases mu.
func (s *Scheduler) poll(repeats int) {
	p, w := &s.turn.polling, s.yielder()
	switch d := s.enterPoll(p, repeats); {
	case d > 0:
		s.sleepUntilAlerted(w, d)
	case repeats == 0 || s.random.IntN(2) == 0: // a program cannot rely on its second poll either
		s.search.enable(w)
	default:
		s.search.enableLast(w)
	}
	w.suspend()
	s.mu.Lock()
	defer s.mu.Unlock()
	p.ended = s.clock.now
}

// enterPoll returns how long one takes.
func (s *Scheduler) enterPoll(p *polling, repeats int) time.Duration {
	if p.ended != s.clock.now {
		p.all = 0
	}
	expects, watchesClock := s.clock.expects(), p.readClock
	p.all, p.readClock = p.all+1, false
	repeats = min(repeats, p.all)
	doublings := min(repeats/pollsPerQuickDoubling, s.quickDoublings()) + max(repeats-s.polls.patience, 0)/(s.polls.patience/16)
	switch d := pollTime << min(doublings, maxDoublings); {
	case s.search != nil && (!expects && !watchesClock || doublings == 0 && p.all < manyPolls):
		return 0
	case expects:
		return d
	case watchesClock:
		return min(d, maxClockPoll)
	}
	p.all = 0
	return pollTime
}

func (s *Scheduler) sleepUntilAlerted(w *Waiter, d time.Duration) {
	if s.polls.waiting == nil {
		s.polls.waiting = make(map[int][]*Waiter)
	}
	waiting := s.polls.waiting[w.rank]
	for len(waiting) > 0 && !waiting[0].parked {
		waiting = waiting[1:]
	}
	w.parked, s.polls.waiting[w.rank] = true, append(waiting, w)
	s.clock.idle++
	s.at(s.clock.after(d), w.rank, &timer{waiter: w, idle: true})
}

// alert ends the polls of a rank to which something has happened.
func (s *Scheduler) alert(rank int) {
	s.polls.fruitless = 0
	s.network.port(rank).alerts++
	if len(s.polls.waiting) == 0 {
		return
	}
	for _, w := range s.polls.waiting[rank] {
		w.unpark()
	}
	delete(s.polls.waiting, rank)
}
