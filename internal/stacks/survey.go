package stacks

import (
	"runtime"
	"slices"
	"strconv"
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
	Parked  int // in a call of the library
	Joining int // in WaitGroup.Wait
	Active  int // anywhere else, so that they could do anything by themselves

	// Others counts, by where they are, the active ones that are not the bodies of ranks.
	Others map[string]int

	bodies  map[int]Activity // by rank, unless parked
	deep    map[int]Activity // stacks that a profile has cut off, which may be the bodies'
	unnamed []Activity       // bodies that have replaced their labels
	helpers map[int]helpers
}

// helpers says what the goroutines of a rank are doing, other than its body.
type helpers struct {
	computing, blocked bool
	waiting            bool // asleep or for I/O, other than for a server's next connection
}

// maxDepth is a little less than the frames that a profile keeps by default.
const maxDepth = 120

// Survey takes a goroutine profile, which briefly stops the world.
func (s *Scope) Survey() *Survey { return s.sort(goroutines(profiles.begun.Load())) }

func (s *Scope) sort(records []record) *Survey {
	survey := &Survey{Others: make(map[string]int), bodies: make(map[int]Activity), deep: make(map[int]Activity), helpers: make(map[int]helpers)}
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
			s.count(survey, r)
			s.attribute(survey, r)
		default:
			s.attribute(survey, r)
		}
	}
	return survey
}

func (s *Scope) count(survey *Survey, r *record) {
	if state, _ := stateOf(r.stack); state == joining && !passes(r.stack, s.Launch) {
		survey.Joining += r.count
		return
	}
	survey.Active += r.count
	if !passes(r.stack, s.Body) {
		survey.Others[whereabouts(r.stack)] += r.count
	}
}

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
