package stacks

import (
	"slices"
	"strconv"
)

// This file attributes goroutines to ranks, to tell what a rank does outside the library.

// An attribution holds what the goroutines of each rank are doing.
type attribution struct {
	bodies  map[int]Activity // by rank, unless parked
	deep    map[int]Activity // stacks that a profile has cut off, which may be the bodies'
	unnamed []Activity       // bodies that have replaced their labels
	helpers map[int]helpers
}

func newAttribution() attribution {
	return attribution{bodies: make(map[int]Activity), deep: make(map[int]Activity), helpers: make(map[int]helpers)}
}

// helpers says what the goroutines of a rank are doing, other than its body.
type helpers struct {
	computing, blocked bool
	waiting            bool // asleep or for I/O, other than for a server's next connection
}

// maxDepth is a little less than the frames that a profile keeps by default.
const maxDepth = 120

// attribute enters what a goroutine says about its rank, if it may be one of the job's.
func (s *Scope) attribute(survey *Survey, r *record) {
	job, isBody := r.label(JobLabel), passes(r.stack, s.Body)
	if job != s.Label && (job != "" || !isBody) {
		return
	}
	a := activityOf(r.stack)
	if passes(r.stack, s.Launch) {
		a.Blocked = false // it waits for a job of its own
	}
	rank, err := strconv.Atoi(r.label(RankLabel))
	switch {
	case isBody && err == nil:
		survey.bodies[rank] = a
	case isBody:
		survey.unnamed = append(survey.unnamed, a)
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
		case !passes(r.stack, "internal/poll.(*FD).Accept"):
			h.waiting = true
		}
		survey.helpers[rank] = h
	}
}

func (s *Scope) attributeParked(survey *Survey, r *record) {
	if rank, err := strconv.Atoi(r.label(RankLabel)); err == nil && r.label(JobLabel) == s.Label && !passes(r.stack, s.Body) {
		h := survey.helpers[rank]
		h.blocked = true
		survey.helpers[rank] = h
	}
}

// Of returns what the body of a rank is doing that is not parked in the library. It does not
// count as blocked while another goroutine of the rank runs, nor while it waits for goroutines
// to finish that can only be those which sleep or do I/O.
func (s *Survey) Of(rank int) Activity {
	a, found := s.bodies[rank]
	if !found {
		a, found = s.deep[rank]
	}
	if !found {
		a = s.anyUnnamed()
	}
	h := s.helpers[rank]
	if h.computing || (a.State == joining || a.State == pulling) && h.waiting && !h.blocked {
		a.Blocked = false
	}
	return a
}

// Computes reports whether a goroutine of the rank, other than its body, is running.
func (s *Survey) Computes(rank int) bool { return s.helpers[rank].computing }

// anyUnnamed returns what holds for all the unnamed bodies.
func (s *Survey) anyUnnamed() Activity {
	switch {
	case len(s.unnamed) > 0 && !slices.ContainsFunc(s.unnamed, func(a Activity) bool { return a != s.unnamed[0] }):
		return s.unnamed[0]
	case len(s.unnamed) > 0 && !slices.ContainsFunc(s.unnamed, func(a Activity) bool { return !a.Blocked }):
		return Activity{State: "blocked outside the library", Blocked: true}
	}
	return Activity{State: running}
}

// Mark has the next Glance go by a profile that begins after now.
func (s *Scope) Mark() { s.glanced = profiles.begun.Load() }

// Glance reports whether the body of some rank was not blocked at a moment since the last
// Mark or Glance. That costs nothing if another job has taken a profile meanwhile.
func (s *Scope) Glance() (atWork bool) {
	survey := s.sort(goroutines(s.glanced))
	s.Mark()
	for rank := range survey.bodies {
		if !survey.Of(rank).Blocked {
			return true
		}
	}
	return false
}
