package hang

import (
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A pulse sums up a still process. It changes with any message or any rank's end.
type pulse struct {
	Calms        int    // how often the watcher has begun to wait for quiet
	Waiting      bool   // it has live ranks
	Outside      bool   // some are blocked outside the library
	Bodies       uint64 // a digest of where they all are
	Begun, Ended int64
	Live         int // processes
	// AtRest says that every goroutine in scope waits for a WaitGroup, or in a call that no
	// context but the job's can end, and that none has stirred since the last examination.
	// It is found out only under Policy.Abort.
	AtRest bool
}

// A finding is what the ranks of a process are doing.
type finding struct {
	actors.Testimony
	outside []outsider
	others  map[string]int // as in stacks.Survey, if that was needed
}

// An outsider is a live rank whose body is not parked in the library.
type outsider struct {
	Rank int
	stacks.Activity
}

// An examiner finds out whether its process is still.
type examiner struct {
	job   *actors.Job
	scope *stacks.Scope
	abort bool

	calms    int
	restless bool // the last examination has found a stir, as when calls keep timing out
	counted  bool // arrivals is from after the last calm
	arrivals uint64
}

// calm forgets what has moved so far.
func (e *examiner) calm() {
	e.job.Monitor().Reset()
	e.scope.Mark()
	e.calms, e.counted, e.restless = e.calms+1, false, false
}

// moved reports whether anything has since calm. Counting arrivals takes a look at every
// rank, so it starts only once the monitor has been quiet.
func (e *examiner) moved() bool {
	if e.job.Monitor().Change() == actors.Moved {
		return true
	}
	arrivals, settled := e.job.Arrivals()
	if !e.counted {
		e.arrivals, e.counted = arrivals, true
	}
	return !settled || arrivals != e.arrivals
}

// examine returns nil unless the process is still, and unless mayProfile is set, also if only
// a profile could tell. The profile for AtRest goes first: a goroutine that it shows as parked
// may have been woken, but then does not answer the inquiry.
func (e *examiner) examine(mayProfile bool) (*pulse, *finding) {
	e.restless = e.job.Monitor().ClearStir()
	allParked := e.job.AllParked()
	if e.moved() || !allParked && e.scope.AnyBodyUnblocked() {
		return nil, nil
	}
	p := &pulse{Calms: e.calms, Live: len(e.job.Live()), AtRest: e.abort && allParked && !e.restless}
	p.Begun, p.Ended = e.job.Balance()
	seen := 0
	if p.AtRest && !e.job.AllReturned() {
		seen, p.AtRest = e.scope.Quiescent()
	}
	f := &finding{Testimony: e.job.Inquire()}
	p.Waiting, p.AtRest = len(f.Live) > 0, p.AtRest && f.isAtRest(seen) && e.job.Monitor().Change() == actors.Unchanged
	if !p.AtRest && !e.allBlocked(f, mayProfile) {
		return nil, nil
	}
	p.Outside, p.Bodies = len(f.outside) > 0, digest(f.Parked, isBody, f.outside)
	begun, ended := e.job.Balance()
	if begun != p.Begun || ended != p.Ended || e.moved() {
		return nil, nil
	}
	return p, f
}

// isAtRest reports whether every live rank has a parked call, no context can end one, and
// a profile has seen them all.
func (f *finding) isAtRest(seen int) bool {
	return seen == len(f.Parked) && !slices.ContainsFunc(f.Parked, func(p actors.Parked) bool { return p.Mortal }) &&
		len(f.liveWithout(isForeground)) == 0
}

// liveWithout returns the live ranks that have no such parked call.
func (f *finding) liveWithout(such func(actors.Parked) bool) []int {
	has := make(map[int]bool, len(f.Live))
	for _, p := range f.Parked {
		if such(p) {
			has[p.Rank] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Live), func(rank int) bool { return has[rank] })
}

func isBody(p actors.Parked) bool { return p.Body }

func isForeground(p actors.Parked) bool { return !p.Background }

// awaitingWork returns the ranks that wait for a non-blocking collective whose own goroutine
// is not parked, as when it applies an operator.
func (f *finding) awaitingWork() (ranks []int) {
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

// allBlocked reports whether the ranks that their calls do not speak for are blocked too, and
// enters where. If there are none, it takes no profile.
func (e *examiner) allBlocked(f *finding, mayProfile bool) bool {
	outside, awaiting := f.liveWithout(isBody), f.awaitingWork()
	if len(outside) == 0 && len(awaiting) == 0 {
		return true
	}
	if !mayProfile {
		return false
	}
	first := e.scope.Survey()
	f.enter(first, outside)
	holds := func(s *stacks.Survey) bool {
		return !slices.ContainsFunc(awaiting, s.Computes) &&
			!slices.ContainsFunc(f.outside, func(o outsider) bool { return !o.Blocked || s.Of(o.Rank) != o.Activity })
	}
	return holds(first) && e.scope.Confirm(holds)
}

func (f *finding) enter(s *stacks.Survey, outside []int) {
	f.others = s.Others
	for _, rank := range outside {
		f.outside = append(f.outside, outsider{rank, s.Of(rank)})
	}
}

// describe returns the statement of a process that may be at work.
func (e *examiner) describe() *statement {
	f := &finding{Testimony: e.job.Inquire()}
	f.enter(e.scope.Survey(), f.liveWithout(isBody))
	return newStatement(e.job, f)
}
