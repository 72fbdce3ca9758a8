package stacks

// This file counts the goroutines that could still make a call, for the proof of deadlock.

// Counts says how many goroutines of a scope are in each state.
type Counts struct {
	Parked  int // in a call of the library
	Joining int // in WaitGroup.Wait
	Active  int // anywhere else, so that they could do anything by themselves

	// Others counts, by where they are, the active ones that are not the bodies of ranks.
	Others map[string]int
}

// count adds goroutines that are not parked in the library.
func (s *Scope) count(counts *Counts, r *record) {
	if state, _ := stateOf(r.stack); state == joining && !passes(r.stack, s.Launch) {
		counts.Joining += r.count
		return
	}
	counts.Active += r.count
	if !passes(r.stack, s.Body) {
		counts.Others[whereabouts(r.stack)] += r.count
	}
}

// AtRest reports whether no goroutine can do anything by itself, and how many are parked.
func (s *Scope) AtRest() (parked int, atRest bool) {
	holds := func(survey *Survey) bool {
		parked = survey.Parked
		return survey.Active == 0
	}
	first := s.Survey()
	atRest = holds(first) && (first.Joining == 0 || s.repeat(confirmations, holds))
	return parked, atRest
}
