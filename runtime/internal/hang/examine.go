package hang

import (
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/stacks"
)

// An idleState summarises an idle process. It changes with any message and when any rank ends.
type idleState struct {
	Epoch        int    // how often the watcher has started over because something moved
	Waiting      bool   // the process has live ranks
	Outside      bool   // some ranks are blocked outside the library, or wait for goroutines that may be
	Bodies       uint64 // a digest of where the ranks' bodies are
	Begun, Ended int64
	Live         int // processes
	// Quiescent says that every goroutine in scope waits for a WaitGroup, or in a call that only the
	// job's context can end, and that the monitor has seen no activity since the last examination. It
	// is computed only under Policy.Abort.
	Quiescent bool
}

// A snapshot is what the ranks of a process are doing.
type snapshot struct {
	actors.Dump
	outside []outsideRank
	others  map[string]int // as in stacks.Survey, if that was needed
}

// An outsideRank is a live rank whose body is not parked in the library.
type outsideRank struct {
	Rank int
	stacks.Activity
}

// An examiner finds out whether its process is idle.
type examiner struct {
	job   actors.Inspector
	scope *stacks.Scope
	abort bool

	epoch       int
	sawActivity bool // the last examination saw activity without progress, as when calls keep timing out
	counted     bool // arrivals was counted in this epoch
	arrivals    uint64
}

// startEpoch forgets what has moved so far.
func (e *examiner) startEpoch() {
	e.job.Monitor().Reset()
	e.scope.Mark()
	e.epoch, e.counted, e.sawActivity = e.epoch+1, false, false
}

// moved reports whether anything has moved in this epoch. Counting arrivals visits every rank, so
// it starts only once the monitor has been quiet.
func (e *examiner) moved() bool {
	if e.job.Monitor().Change() == actors.Progressed {
		return true
	}
	arrivals := e.job.Drain()
	if !e.counted {
		e.arrivals, e.counted = arrivals, true
	}
	return arrivals != e.arrivals
}

// examine returns nil unless the process is idle. Without mayProfile, it also returns nil if only
// a goroutine profile could tell. The profile for Quiescent is taken before the ranks are asked
// for their waits: a goroutine that the profile shows as parked may have been woken, but then it
// reports no wait.
func (e *examiner) examine(mayProfile bool) (*idleState, *snapshot) {
	e.sawActivity = e.job.Monitor().ClearWaited()
	allParked := e.job.AllParked()
	if e.moved() || !allParked && e.scope.AnyBodyUnblocked() {
		return nil, nil
	}
	p := &idleState{Epoch: e.epoch, Live: len(e.job.Control.Live()), Quiescent: e.abort && allParked && !e.sawActivity}
	p.Begun, p.Ended = e.job.Balance()
	seen := 0
	if p.Quiescent && !e.job.AllReturned() {
		seen, p.Quiescent = e.scope.Quiescent()
	}
	f := &snapshot{Dump: e.job.Dump()}
	p.Waiting, p.Quiescent = len(f.Live) > 0, p.Quiescent && f.isQuiescent(seen) && e.job.Monitor().Change() == actors.Unchanged
	if !p.Quiescent && !e.allBlocked(f, mayProfile) {
		return nil, nil
	}
	p.Outside, p.Bodies = len(f.outside) > 0 || len(f.Awaited) > 0, digest(f.Parked, isBody, f.outside)
	begun, ended := e.job.Balance()
	if begun != p.Begun || ended != p.Ended || e.moved() {
		return nil, nil
	}
	return p, f
}

// isQuiescent reports whether every live rank has a parked call, no context can end any of those
// calls, no non-blocking collective is advancing, and the number of parked goroutines is seen, as
// a profile has shown it.
func (f *snapshot) isQuiescent(seen int) bool {
	for _, p := range f.Parked {
		if isForeground(p) {
			seen--
		}
	}
	return seen == 0 && !f.Advancing && !slices.ContainsFunc(f.Parked, func(p actors.Parked) bool { return p.Cancellable }) &&
		len(f.liveWithout(isForeground)) == 0
}

// liveWithout returns the live ranks that have no parked call for which matches is true.
func (f *snapshot) liveWithout(matches func(actors.Parked) bool) []int {
	has := make(map[int]bool, len(f.Live))
	for _, p := range f.Parked {
		if matches(p) {
			has[p.Rank] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Live), func(rank int) bool { return has[rank] })
}

func isBody(p actors.Parked) bool { return p.Body }

func isForeground(p actors.Parked) bool { return !p.Background }

// awaitingWork returns the ranks that wait for a non-blocking collective that some goroutine
// is advancing, as when it applies an operator.
func (f *snapshot) awaitingWork() (ranks []int) {
	type task struct {
		rank int
		instance
	}
	parked := make(map[task]bool)
	for _, p := range f.Parked {
		if p.Background {
			parked[task{p.Rank, instanceOf(p.Waits[0])}] = true
		}
	}
	for _, p := range f.Parked {
		if slices.ContainsFunc(p.Waits, func(w actors.Wait) bool {
			return w.Mode == pml.Task && w.Peer == actors.Everyone && w.Collective.Sequence > 0 && !parked[task{p.Rank, instanceOf(w)}]
		}) {
			ranks = append(ranks, p.Rank)
		}
	}
	return ranks
}

// allBlocked checks the ranks whose parked calls do not prove them blocked, and the goroutines
// that ranks wait for. It reports whether a profile shows them blocked, and records in f where the
// ranks are. If there are none, it takes no profile.
func (e *examiner) allBlocked(f *snapshot, mayProfile bool) bool {
	outside, awaiting := f.liveWithout(isBody), f.awaitingWork()
	if len(outside) == 0 && len(awaiting) == 0 && len(f.Awaited) == 0 {
		return true
	}
	if !mayProfile {
		return false
	}
	first := e.scope.Survey()
	f.addOutside(first, outside)
	holds := func(s *stacks.Survey) bool {
		return !slices.ContainsFunc(awaiting, s.Computes) &&
			!slices.ContainsFunc(f.Awaited, func(g stacks.Goroutine) bool { return !s.OfGoroutine(g).Blocked }) &&
			!slices.ContainsFunc(f.outside, func(o outsideRank) bool { return !o.Blocked || s.Of(o.Rank) != o.Activity })
	}
	return holds(first) && e.scope.Confirm(holds)
}

func (f *snapshot) addOutside(s *stacks.Survey, outside []int) {
	f.others = s.Others
	for _, rank := range outside {
		f.outside = append(f.outside, outsideRank{rank, s.Of(rank)})
	}
}

// describe returns the dump of a process, which need not be idle.
func (e *examiner) describe() *dump {
	f := &snapshot{Dump: e.job.Dump()}
	f.addOutside(e.scope.Survey(), f.liveWithout(isBody))
	return newDump(e.job, f)
}
