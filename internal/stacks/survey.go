package stacks

import (
	"runtime"
	"slices"
	"time"
)

// The keys of the pprof labels on the goroutines of a rank.
const (
	JobLabel  = "mpigo.job"
	RankLabel = "mpigo.rank"
	// GoroutineLabel is only on those of Comm.Go, and on those that they start. Its value is a Goroutine's number.
	GoroutineLabel = "mpigo.goroutine"
)

// A Scope says which goroutines might still make a call for a job. A rank's body is the goroutine
// that runs the user's function for that rank.
type Scope struct {
	Label string // the value of its JobLabel
	// Everyone includes the goroutines without that label, except the library's own.
	Everyone bool
	Body     string // the engine's function that calls the user's function
	Task     string // the engine's function that advances a non-blocking collective, with the user's operator
	Go       string // the engine's function that calls the function given to Comm.Go
	Launch   string // the engine's function that runs a job
	Park     string // the function in which a call is parked

	marked uint64 // profiles.begun at the last Mark
}

// A Survey is what one goroutine profile shows about a scope.
type Survey struct {
	Counts
	attribution
}

// Survey takes a goroutine profile, which briefly stops the world.
func (s *Scope) Survey() *Survey { return s.classify(goroutines(profiles.begun.Load())) }

func (s *Scope) classify(records []record) *Survey {
	survey := &Survey{Counts{Others: make(map[string]int)}, newAttribution()}
	for i := range records {
		r := &records[i]
		inScope := s.includes(r)
		switch {
		case hasFrame(r.stack, s.Park):
			if inScope {
				survey.Parked += r.count
			}
			if !hasFrame(r.stack, s.Body) {
				s.attribute(survey, r)
			}
		case s.isEngineOnly(r.stack) || awaitsSignals(r.stack):
		case inScope:
			s.count(&survey.Counts, r)
			s.attribute(survey, r)
		default:
			s.attribute(survey, r)
		}
	}
	return survey
}

// includes reports whether goroutines are in scope. One of Comm.Go that has dropped its labels may be any job's.
func (s *Scope) includes(r *record) bool {
	job := r.label(JobLabel)
	return job == s.Label || job == "" && hasFrame(r.stack, s.Go) || s.Everyone && !hasFrame(r.stack, s.Launch)
}

// A woken goroutine looks blocked until it runs, so one that keeps forking and joining small tasks
// looks blocked in about one survey of five. confirmations is how many more surveys must agree
// before the first is believed.
const confirmations = 8

// maxConfirmed bounds the goroutines that Confirm looks at in all, which takes about a second.
const maxConfirmed = 50_000

// Confirm reports whether holds is true of several more surveys. A large process takes fewer, but
// at least one.
func (s *Scope) Confirm(holds func(*Survey) bool) bool {
	return repeat(affordable(), s.Survey, holds)
}

// affordable returns how many profiles a confirmation takes.
func affordable() int { return min(1+maxConfirmed/runtime.NumGoroutine(), confirmations) }

func repeat[T any](profiles int, look func() T, holds func(T) bool) bool {
	for range profiles {
		time.Sleep(time.Millisecond) // lets a woken goroutine run
		if !holds(look()) {
			return false
		}
	}
	return true
}

func hasFrame(stack []*frame, functions ...string) bool {
	return slices.ContainsFunc(stack, func(f *frame) bool { return slices.Contains(functions, f.function) })
}

func awaitsSignals(stack []*frame) bool {
	return hasFrame(stack, "os/signal.loop", "os/signal.NotifyContext.func1")
}

// isEngineOnly reports whether a goroutine runs none of the user's code.
func (s *Scope) isEngineOnly(stack []*frame) bool {
	for _, f := range slices.Backward(stack) {
		if !hasPrefix(f.function, "sync.", "context.", "golang.org/x/sync/", module+"internal/simulation.") {
			return isEngine(f.function) && f.function != s.Body && f.function != s.Task && !hasFrame(stack, s.Go)
		}
	}
	return false
}
