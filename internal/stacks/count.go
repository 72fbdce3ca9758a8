package stacks

// This file counts the goroutines that could still make a call, for the proof of deadlock.

// Counts says how many goroutines of a scope are in each state.
type Counts struct {
	Parked  int // in a call of the library
	Joining int // in WaitGroup.Wait
	Active  int // anywhere else, so that they could do anything by themselves

	// Others counts the active goroutines that are not bodies of ranks, by location.
	Others map[string]int
}

// count adds goroutines that are not parked in the library.
func (s *Scope) count(counts *Counts, r *record) {
	if state, _ := stateOf(r.stack); state == joining && !hasFrame(r.stack, s.Launch) {
		counts.Joining += r.count
		return
	}
	counts.Active += r.count
	if !hasFrame(r.stack, s.Body) {
		counts.Others[describeLocation(r.stack)] += r.count
	}
}

// Quiescent reports whether every goroutine in scope is parked in the library or waits for a
// WaitGroup, so that none can act by itself. It also returns how many are parked.
func (s *Scope) Quiescent() (parked int, quiescent bool) {
	holds := func(survey *Survey) bool {
		parked = survey.Parked
		return survey.Active == 0
	}
	first := s.Survey()
	quiescent = holds(first) && (first.Joining == 0 || repeat(confirmations, s.Survey, holds))
	return parked, quiescent
}
