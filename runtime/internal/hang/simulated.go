package hang

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/simulation"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Simulated is the watcher of a simulated job, and its simulation.Supervisor. The scheduler knows
// exactly when nothing can happen, so only a goroutine that keeps its turn takes any guessing.
type Simulated struct {
	job      actors.Inspector
	examiner examiner
	logger   *slog.Logger

	// These belong to the goroutine in Run.
	nextLook time.Duration // into the present stall
	lastCall time.Duration
	idle     time.Duration // when the goroutine was last seen to be working
	warned   map[string]bool
	awaited  int // calls of AwaitsDeadline
}

// NewSimulated returns that of a job. Warnings go to logger.
func NewSimulated(job actors.Inspector, scope *stacks.Scope, logger *slog.Logger) *Simulated {
	return &Simulated{job: job, examiner: examiner{job: job, scope: scope}, logger: logger, warned: make(map[string]bool)}
}

// report is for a scheduled goroutine.
func (s *Simulated) report(survey bool) *report {
	var r report
	if survey {
		r.add(s.examiner.describe())
	} else {
		r.add(newDump(s.job, &snapshot{Dump: s.job.Dump()}))
	}
	r.normalize()
	return &r
}

// Describe says what every rank is doing. A caller that is not scheduled waits for a step, or for ctx.
func (s *Simulated) Describe(ctx context.Context) (string, error) {
	if simulation.IsScheduled() {
		return s.report(true).progress(), nil
	}
	text := make(chan string, 1)
	s.job.Simulation.Go(simulation.NoRank, func() { text <- s.report(true).progress() })
	select {
	case t := <-text:
		return t, nil
	case <-ctx.Done():
		turn := s.examiner.scope.Turn(simulation.Frames)
		return fmt.Sprintf("what the ranks are doing:\n  all wait for one that is %s, at %v", turn.State, turn.Site), ctx.Err()
	}
}

const (
	unbuffered  = "MPI lets any Send wait for its receive, and in a simulation the seed decides; Isend, Sendrecv and Bsend avoid that."
	cancellable = "If a timer or a plain goroutine was going to cancel a context, do that in a goroutine of Comm.Go, after Comm.Sleep."
)

// Deadlocked implements simulation.Supervisor.
func (s *Simulated) Deadlocked(polling bool) {
	r := s.report(polling)
	text, classes := "deadlock: ", []error{fault.ErrDeadlock}
	switch mismatch := r.collectiveMismatch(); {
	case mismatch != "":
		text, classes = text+mismatch+r.details(), append(classes, fault.ErrMismatch)
	case polling:
		text += fmt.Sprintf("the ranks have polled %d times, and nothing else can happen", simulation.MaxPolls) + r.details()
	case r.waitsToSend() && s.job.Simulation.Searches():
		text += r.rootCause() + r.details() + "\n" + unbuffered
	default:
		text = r.explain(text + r.rootCause())
	}
	if slices.ContainsFunc(r.Parked, func(p actors.Parked) bool { return p.Cancellable }) {
		text += "\n" + cancellable
	}
	s.job.Abort(fault.Classify(text, classes...))
}

// AwaitsDeadline implements simulation.Supervisor.
func (s *Simulated) AwaitsDeadline(deadline time.Time) {
	const patience = 6
	if s.awaited++; s.awaited == patience {
		s.logger.Warn(fmt.Sprintf("no rank of the simulation can go on until a context expires, in %v of real time", time.Until(deadline).Round(time.Second)))
	}
}

// How long a goroutine may keep its turn.
const (
	maxBlocked = 1500 * time.Millisecond // if nothing in the program runs that could release it
	maxAsleep  = 10 * time.Second        // in time.Sleep, or blocked while something outside the job runs
	maxPolling = 30 * time.Second        // waiting for a pipe or a socket
	maxSilent  = 10 * time.Second        // in any other way, before a warning
	maxAborted = time.Second             // in any way, once the job has failed
)

const outsideAdvice = "In a simulation one goroutine runs at a time, so a rank may wait for another only in the library. " +
	"Use messages, Comm.Sleep, Comm.Go and Wait in place of channels, locks, time.Sleep and Done."

// Stalled implements simulation.Supervisor. It takes profiles at growing distances.
func (s *Simulated) Stalled(rank int, duration time.Duration) bool {
	if duration < s.lastCall {
		s.nextLook, s.idle = 0, 0
	}
	s.lastCall = duration
	failed := s.job.Context().Err() != nil
	if duration < s.nextLook && !failed {
		return false
	}
	s.nextLook = duration + duration/4
	scope := s.examiner.scope
	turn := scope.Turn(simulation.Frames)
	text := fmt.Sprintf("rank %d is %s, at %v", rank, turn.State, turn.Site)
	isStuck := func(t stacks.Turn) bool {
		return (t.Blocked || t.Asleep() || t.Polling) && !t.Helped && t.Site == turn.Site
	}
	if !isStuck(turn) {
		s.idle = duration
	}
	switch stuck := duration - s.idle; {
	case failed && duration >= maxAborted && (isStuck(turn) || duration >= maxSilent):
		s.job.Blame("stall: " + text)
		s.logger.Warn("the job has failed, and ends without waiting for a rank: " + text)
	case stuck >= maxPolling || stuck >= maxAsleep && !turn.Polling || stuck >= maxBlocked && turn.Blocked && !turn.Busy && scope.ConfirmTurn(simulation.Frames, isStuck):
	case duration >= maxSilent && !s.warned[text]:
		s.warned[text] = true
		s.logger.Warn(fmt.Sprintf("the simulation has waited for %v: %s\n%s", maxSilent, text, outsideAdvice))
		return false
	default:
		return false
	}
	s.job.Fail(fault.Classify("deadlock: "+text+", outside the library\n"+outsideAdvice, fault.ErrDeadlock))
	return true
}
