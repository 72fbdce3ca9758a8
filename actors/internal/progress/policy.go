package progress

import (
	"runtime"
	"time"

	"github.com/mpigo/mpigo/internal/simulation"
)

// A Placement says how the ranks of a process lie on threads and cores.
type Placement uint8

// The placements.
const (
	// Oversubscribed ranks outnumber the threads. They yield a few times, and then park.
	Oversubscribed Placement = iota
	// SharedCores ranks each have a thread, but those outnumber the cores. A rank polls
	// once and gives its core to the next, which costs far less than a park and a wake-up.
	// While no other thread wants the core, it polls as under OwnCores.
	SharedCores
	// OwnCores ranks each have a core. They poll for a while, and then park.
	OwnCores
)

// A Policy decides how long a call spins before it parks.
type Policy struct {
	Placement Placement
	rounds    int32 // spinRounds, or fewer in the project's tests
	Ranks     int   // of the process
	FIFOs     bool  // a rank that polls may have one
	// Threads is how many goroutines run at once, if Oversubscribed ranks may poll on
	// threads that they find spare, and otherwise 0.
	Threads int
	// OwnsThreads says that no other process of the job is in the real one, so GOMAXPROCS may be raised.
	OwnsThreads bool
	Servers     *Servers
	// Simulation, unless it is nil, stands in for Go's scheduler and the clock. The ranks are then Oversubscribed, and never spin.
	Simulation *simulation.Scheduler
}

// A Spin is a caller's advice to the policy.
type Spin uint8

// The kinds of advice.
const (
	SpinAsUsual Spin = iota
	SpinNever        // the caller gains more from being woken next to its peer
	SpinLong         // the caller has a thread to itself, whatever the placement
)

// A rank that has a core polls for spinRounds rounds of spinPolls polls, and lets
// other goroutines run between two rounds. In all that is a few times what it costs to
// wake a sleeping thread, so that two ranks do not keep catching each other asleep.
const (
	spinPolls  = 1024
	spinRounds = 48
)

// A rank without a thread yields a few times before it parks. Ranks in step
// then each run once per turn, which is cheaper than a park and a wake-up and
// keeps all threads awake. In a larger job what it waits for is rarely that near,
// and after a larger message it gains more from running next, on a warm cache.
const (
	yieldRounds   = 4
	maxYieldSize  = 16 << 10
	maxYieldRanks = 1024
)

// A spinLimit is how a call spins: so many rounds in vain, of so many polls.
type spinLimit struct{ rounds, polls int }

// spinLimit returns that of a wait for a message of size bytes.
func (r *Rank) spinLimit(advice Spin, size int) spinLimit {
	switch {
	case advice == SpinNever || r.policy.Simulation != nil:
		return spinLimit{}
	case advice == SpinLong || r.policy.Placement != Oversubscribed || r.hasSpareThread():
		return spinLimit{int(r.policy.rounds), spinPolls}
	case r.policy.Ranks <= maxYieldRanks && size <= maxYieldSize:
		return spinLimit{yieldRounds, 1}
	}
	return spinLimit{}
}

// idleAfter returns how many rounds count as in vain after one more. A rank that has a thread polls
// on while there is traffic, which may be other processes' operations on a window.
func (p *Policy) idleAfter(o outcome, idle int) int {
	switch {
	case o == nothing:
		return idle + 1
	case p.Placement == Oversubscribed:
		return idle
	}
	return 0
}

// switchTime is more than giving a core up takes if no other thread runs.
const switchTime = 1500 * time.Nanosecond

// GiveWay lets other goroutines run, and other threads if cores are shared.
func (s *Scheduler) GiveWay() {
	if s.policy.Placement == SharedCores {
		start := time.Now()
		yieldCore()
		if wanted := time.Since(start) > switchTime; wanted != s.coreWanted.Load() {
			s.coreWanted.Store(wanted)
		}
	}
	// With a thread to spare nobody waits for this one, and yielding would wake that for nothing.
	if !s.serving.hasThread.Load() {
		runtime.Gosched()
	}
}

// BackOff comes between attempts at what another thread holds for nanoseconds, unless that is preempted or stopped.
func (s *Scheduler) BackOff(attempts int) {
	const promptAttempts = 1000
	if attempts > promptAttempts {
		time.Sleep(time.Millisecond)
		return
	}
	s.GiveWay()
	runtime.Gosched()
}

// HasOwnCores reports whether no rank of the process keeps another from running.
func (s *Scheduler) HasOwnCores() bool { return s.policy.Placement == OwnCores }
