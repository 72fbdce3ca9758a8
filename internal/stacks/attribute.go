package stacks

import (
	"slices"
	"strconv"
)

// This file attributes goroutines to ranks, to tell what a rank does outside the library.

// An attribution holds what the goroutines of each rank are doing.
type attribution struct {
	bodies     map[int]Activity // by rank, unless parked
	deep       map[int]Activity // stacks that a profile has cut off, which may be the bodies'
	unlabelled []Activity       // bodies that have replaced their labels
	helpers    map[int]helpers
}

func newAttribution() attribution {
	return attribution{bodies: make(map[int]Activity), deep: make(map[int]Activity), helpers: make(map[int]helpers)}
}

// helpers says what a rank's goroutines other than its body are doing.
type helpers struct {
	computing, blocked bool
	waiting            bool // asleep or for I/O, other than for a server's next connection
}

// maxDepth is a little less than the frames that a profile keeps by default.
const maxDepth = 120

// attribute records a goroutine's activity under its rank, if the goroutine may belong to the job.
func (s *Scope) attribute(survey *Survey, r *record) {
	job, isBody := r.label(JobLabel), hasFrame(r.stack, s.Body)
	if job != s.Label && (job != "" || !isBody) {
		return
	}
	a := activityOf(r.stack)
	if hasFrame(r.stack, s.Launch) {
		a.Blocked = false // it waits for a job of its own
	}
	rank, err := strconv.Atoi(r.label(RankLabel))
	switch {
	case isBody && err == nil:
		survey.bodies[rank] = a
	case isBody:
		survey.unlabelled = append(survey.unlabelled, a)
	case err == nil:
		if len(r.stack) >= maxDepth {
			survey.deep[rank] = a
		}
		h := survey.helpers[rank]
		switch state, blocked := stateOf(r.stack); {
		case state == running:
			h.computing = true
		case blocked:
			h.blocked = h.blocked || state != pulling
		case !hasFrame(r.stack, "internal/poll.(*FD).Accept"):
			h.waiting = true
		}
		survey.helpers[rank] = h
	}
}

func (s *Scope) attributeParked(survey *Survey, r *record) {
	if rank, err := strconv.Atoi(r.label(RankLabel)); err == nil && r.label(JobLabel) == s.Label && !hasFrame(r.stack, s.Body) {
		h := survey.helpers[rank]
		h.blocked = true
		survey.helpers[rank] = h
	}
}

// Of returns what a rank's body is doing, given that it is not parked in the library. The body
// does not count as blocked while another goroutine of the rank runs. Nor does it while it waits
// for goroutines to finish and the only candidates are sleeping or doing I/O.
func (s *Survey) Of(rank int) Activity {
	a, found := s.bodies[rank]
	if !found {
		a, found = s.deep[rank]
	}
	if !found {
		a = s.unlabelledActivity()
	}
	h := s.helpers[rank]
	if h.computing || (a.State == joining || a.State == pulling) && h.waiting && !h.blocked {
		a.Blocked = false
	}
	return a
}

// Computes reports whether a goroutine of the rank, other than its body, is running.
func (s *Survey) Computes(rank int) bool { return s.helpers[rank].computing }

// unlabelledActivity returns what is true of all the bodies that have lost their rank label.
func (s *Survey) unlabelledActivity() Activity {
	switch {
	case len(s.unlabelled) > 0 && !slices.ContainsFunc(s.unlabelled, func(a Activity) bool { return a != s.unlabelled[0] }):
		return s.unlabelled[0]
	case len(s.unlabelled) > 0 && !slices.ContainsFunc(s.unlabelled, func(a Activity) bool { return !a.Blocked }):
		return Activity{State: "blocked outside the library", Blocked: true}
	}
	return Activity{State: running}
}

// Mark makes the next AnyBodyUnblocked use a profile that begins after now.
func (s *Scope) Mark() { s.marked = profiles.begun.Load() }

// AnyBodyUnblocked reports whether some rank's body was not blocked at a moment since the last
// call of Mark or of this method. It reuses a profile that another job has taken meanwhile.
func (s *Scope) AnyBodyUnblocked() (unblocked bool) {
	survey := s.classify(goroutines(s.marked))
	s.Mark()
	for rank := range survey.bodies {
		if !survey.Of(rank).Blocked {
			return true
		}
	}
	return false
}
