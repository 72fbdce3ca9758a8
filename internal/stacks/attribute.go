package stacks

import (
	"slices"
	"strconv"
)

// This file attributes goroutines to ranks, to tell what a rank does outside the library.

// A Goroutine is one that the library has started for the user's code.
type Goroutine struct {
	Rank   int
	Number int // 0 for the rank's body, and from 1 on for those of Comm.Go
}

// An attribution holds what the goroutines of each rank are doing.
type attribution struct {
	started map[Goroutine]Activity // without the bodies that are parked
	deep    map[Goroutine]Activity // stacks that a profile has cut off, which may be the started ones'
	helpers map[Goroutine]helpers

	// These have replaced their labels.
	unlabelledBodies, unlabelledOthers []Activity
}

func newAttribution() attribution {
	return attribution{started: make(map[Goroutine]Activity), deep: make(map[Goroutine]Activity), helpers: make(map[Goroutine]helpers)}
}

// helpers says what the goroutines that descend from a Goroutine are doing.
type helpers struct {
	computing, blocked bool
	waiting            bool // asleep or for I/O, other than for a server's next connection
}

// with returns h with one more goroutine, which may be parked in the library.
func (h helpers) with(stack []*frame, parked bool) helpers {
	switch state, blocked := stateOf(stack); {
	case parked:
		h.blocked = true
	case state == running:
		h.computing = true
	case blocked:
		h.blocked = h.blocked || state != pulling
	case !hasFrame(stack, "internal/poll.(*FD).Accept"):
		h.waiting = true
	}
	return h
}

// maxDepth is a little less than the frames that a profile keeps by default.
const maxDepth = 120

// attribute records a goroutine's activity under its rank, if the goroutine may belong to the job.
func (s *Scope) attribute(survey *Survey, r *record) {
	job, isBody, ofGo := r.label(JobLabel), hasFrame(r.stack, s.Body), hasFrame(r.stack, s.Go)
	if job != s.Label && (job != "" || !isBody && !ofGo) {
		return
	}
	a, parked := activityOf(r.stack), hasFrame(r.stack, s.Park)
	if parked {
		a.Blocked = true
	} else if hasFrame(r.stack, s.Launch) {
		a.Blocked = false // it waits for a job of its own
	}
	rank, err := strconv.Atoi(r.label(RankLabel))
	number, _ := strconv.Atoi(r.label(GoroutineLabel))
	body, g := Goroutine{Rank: rank}, Goroutine{rank, number}
	switch {
	case isBody && err == nil:
		survey.started[body] = a
	case isBody:
		survey.unlabelledBodies = append(survey.unlabelledBodies, a)
	case ofGo && number > 0:
		survey.started[g] = a
	case ofGo:
		survey.unlabelledOthers = append(survey.unlabelledOthers, a)
	case err == nil:
		if len(r.stack) >= maxDepth && (number > 0 || !parked) {
			survey.deep[g] = a
		}
		survey.helpers[g] = survey.helpers[g].with(r.stack, parked)
	}
	if !isBody && err == nil {
		survey.helpers[body] = survey.helpers[body].with(r.stack, parked)
	}
}

// Of returns what a rank's body is doing, given that it is not parked in the library.
func (s *Survey) Of(rank int) Activity { return s.OfGoroutine(Goroutine{Rank: rank}) }

// OfGoroutine returns what g is doing. It does not count as blocked while another goroutine of
// the rank runs. Nor does it while it waits for goroutines to finish and the only candidates are
// sleeping or doing I/O.
func (s *Survey) OfGoroutine(g Goroutine) Activity {
	a, found := s.started[g]
	if !found {
		a, found = s.deep[g]
	}
	switch {
	case found:
	case g.Number == 0:
		a = commonTo(s.unlabelledBodies)
	default:
		a = commonTo(s.unlabelledOthers)
	}
	h := s.helpers[g]
	if s.Computes(g.Rank) || (a.State == joining || a.State == pulling) && h.waiting && !h.blocked {
		a.Blocked = false
	}
	return a
}

// Computes reports whether a goroutine of the rank, other than its body, is running.
func (s *Survey) Computes(rank int) bool { return s.helpers[Goroutine{Rank: rank}].computing }

// commonTo returns what is true of all of some goroutines that cannot be told apart.
func commonTo(all []Activity) Activity {
	switch {
	case len(all) > 0 && !slices.ContainsFunc(all, func(a Activity) bool { return a != all[0] }):
		return all[0]
	case len(all) > 0 && !slices.ContainsFunc(all, func(a Activity) bool { return !a.Blocked }):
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
	for g := range survey.started {
		if g.Number == 0 && !survey.OfGoroutine(g).Blocked {
			return true
		}
	}
	return false
}
