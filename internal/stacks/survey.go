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
)

// A Scope says which goroutines might still make a call for a job.
type Scope struct {
	Label string // the value of its JobLabel
	// Everyone adds those without the label, except the library's own.
	Everyone bool
	Body     string   // the engine's function that runs the user's
	Launch   string   // the engine's function that runs a job
	Parks    []string // the functions in which a call is parked

	glanced uint64 // profiles.begun, as of the last Mark
}

// A Survey sorts the goroutines of a scope.
type Survey struct {
	Counts
	attribution
}

// Survey takes a goroutine profile, which briefly stops the world.
func (s *Scope) Survey() *Survey { return s.sort(goroutines(profiles.begun.Load())) }

func (s *Scope) sort(records []record) *Survey {
	survey := &Survey{Counts{Others: make(map[string]int)}, newAttribution()}
	for i := range records {
		r := &records[i]
		inScope := r.label(JobLabel) == s.Label || s.Everyone && !passes(r.stack, s.Launch)
		switch {
		case passes(r.stack, s.Parks...):
			if inScope {
				survey.Parked += r.count
				s.attributeParked(survey, r)
			}
		case s.isEngines(r.stack) || passes(r.stack, "os/signal.loop", "os/signal.NotifyContext.func1"):
		case inScope:
			s.count(&survey.Counts, r)
			s.attribute(survey, r)
		default:
			s.attribute(survey, r)
		}
	}
	return survey
}

// A goroutine that has been woken looks blocked until it runs, so one that forks and joins
// small tasks without pause looks idle in about one survey of five. Such a finding
// needs confirmations more surveys.
const confirmations = 8

// maxConfirmed bounds the goroutines that Confirm looks at in all, which takes about a second.
const maxConfirmed = 50_000

// Confirm reports whether what a survey has shown holds in several more, or in a large
// process at least in one.
func (s *Scope) Confirm(holds func(*Survey) bool) bool {
	return s.repeat(min(1+maxConfirmed/runtime.NumGoroutine(), confirmations), holds)
}

func (s *Scope) repeat(surveys int, holds func(*Survey) bool) bool {
	for range surveys {
		time.Sleep(time.Millisecond) // for one that has been woken to run
		if !holds(s.Survey()) {
			return false
		}
	}
	return true
}

func passes(stack []*frame, functions ...string) bool {
	return slices.ContainsFunc(stack, func(f *frame) bool { return slices.Contains(functions, f.function) })
}

// isEngines reports whether a goroutine runs none of the user's code.
func (s *Scope) isEngines(stack []*frame) bool {
	for _, f := range slices.Backward(stack) {
		if !hasPrefix(f.function, "sync.", "context.", "golang.org/x/sync/") {
			return isEngine(f.function) && f.function != s.Body
		}
	}
	return false
}
