// Package hang finds out that a job hangs, says why, and ends it if it cannot go on.
//
// A process is still if the body of every live rank is blocked, in the library or
// outside, and no message has moved meanwhile. It then tells the coordinator. Once all
// have, that waits a second and asks them again. If each finds the same, and as much has
// been received as sent, there was a moment when all were still with nothing under way.
//
// That is only a suspicion, because a timer or any other goroutine may yet make a call.
// The job is ended if the waits themselves prove that none could help, or, under the
// parameter's value abort, if no goroutine that can be seen is left to make one.
//
// Source: the four-counter method of Mattern, "Algorithms for Distributed
// Termination Detection" (1987).
//
// The package is part of the engine and carries no promise of compatibility.
package hang

import (
	"log/slog"
	"runtime"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Policy says what a hang brings. All processes of a job have the same.
type Policy struct {
	Detect bool
	Abort  bool // a job at rest is ended without proof
}

// A note is one step of the protocol, with one field set.
type note struct {
	// To the coordinator.
	Still  *pulse
	Moved  bool
	Answer *answer
	Noted  int // the wave whose suspicion the process now holds

	// From it.
	Confirm   int             // the number of a wave
	Verdict   *fault.Portable // to a process that still has ranks
	Suspicion *suspicion
	Cleared   bool // the suspicion no longer holds

	Report int // the number of a request for a statement
}

type answer struct {
	Wave      int
	Pulse     *pulse // nil unless it is still
	Statement *statement
}

// A Watcher looks after one process.
type Watcher struct {
	*Reporter
	job    *actors.Job
	policy Policy
	notes  *actors.Tray[note]

	// The rest is Run's.
	examiner    examiner
	changes     <-chan struct{} // nil while the timer runs for quiet
	timer       *time.Timer
	pace        pace
	announced   *pulse // to the coordinator, unless the process has moved since
	coordinator coordinator
}

// New returns a watcher for a job that has not been connected yet. Suspicions go to logger.
func New(job *actors.Job, scope *stacks.Scope, policy Policy, logger *slog.Logger) *Watcher {
	notes := actors.NewTray[note](job, actors.DeadlockTopic)
	return &Watcher{
		Reporter: newReporter(job, notes.Topic), job: job, policy: policy, notes: notes,
		examiner: examiner{job: job, scope: scope, abort: policy.Abort}, timer: stoppedTimer(),
		coordinator: coordinator{live: job.Live, send: notes.Send, log: suspicionLog{logger: logger}, due: stoppedTimer()},
	}
}

// Run watches the process, and answers the others, until stop is closed.
func (w *Watcher) Run(stop <-chan struct{}) {
	defer w.timer.Stop()
	defer w.coordinator.due.Stop()
	if w.policy.Detect {
		w.calm()
	}
	for {
		select {
		case <-stop:
			return
		case <-w.changes:
			w.changed()
		case <-w.timer.C:
			w.look()
		case <-w.coordinator.due.C:
			w.coordinator.confirm()
		case <-w.notes.Filled:
			for _, delivery := range w.notes.Take() {
				w.read(delivery.From, delivery.Note)
			}
		}
	}
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

// calm begins to wait for quiet.
func (w *Watcher) calm() {
	w.announce(nil)
	w.examiner.calm()
	w.changes = nil
	w.timer.Reset(w.pace.restart(time.Now()))
}

// changed starts over if something has moved. A mere stir only brings the next look forward.
func (w *Watcher) changed() {
	switch {
	case w.job.Monitor().Change() == actors.Moved:
		w.calm()
	case !w.examiner.restless:
		w.timer.Reset(w.pace.hurry())
	}
}

// announce tells the coordinator that the process is still, or with nil that it is not.
func (w *Watcher) announce(p *pulse) {
	last := w.announced
	w.announced = p
	switch {
	case w.job.Context().Err() != nil: // what wakes the ranks then is no progress
	case p == nil && last != nil:
		w.job.Suspect(nil)
		w.notes.Send(note{Moved: true}, w.job.Live()[0])
	case p != nil && (last == nil || *last != *p):
		w.notes.Send(note{Still: p}, w.job.Live()[0])
	}
}

// look is due when the timer has run out.
func (w *Watcher) look() {
	if w.examiner.moved() {
		w.calm()
		return
	}
	w.changes = w.job.Monitor().Raised()
	if w.job.Context().Err() != nil {
		return
	}
	early := w.pace.untilProfile(time.Now(), runtime.NumGoroutine())
	if early > 0 && !w.job.AllParked() {
		w.timer.Reset(early)
		return
	}
	p, _ := w.examine(early <= 0 || w.announced != nil)
	w.announce(p)
}

// examine is the examiner's, and sets the time of the next look.
func (w *Watcher) examine(mayProfile bool) (*pulse, *finding) {
	p, f := w.examiner.examine(mayProfile)
	if mayProfile {
		w.pace.profiled = time.Now()
	}
	w.timer.Stop()
	if w.examiner.restless {
		w.pace.hurry()
	}
	wait := w.pace.next(time.Now(), runtime.NumGoroutine(), w.interval(p))
	if wait > 0 {
		w.timer.Reset(wait)
	}
	return p, f
}

// interval returns the longest that the next look may be put off, or 0 if whatever
// makes a difference will reach the monitor.
func (w *Watcher) interval(p *pulse) time.Duration {
	switch {
	case p == nil || w.examiner.restless || w.policy.Abort && !p.AtRest:
		return maxWait
	case p.Outside:
		return maxIdleWait
	}
	return 0
}

func (w *Watcher) read(from int, n note) {
	switch {
	case n.Still != nil:
		w.coordinator.still(from, *n.Still)
	case n.Moved:
		w.coordinator.moved(from)
	case n.Answer != nil:
		w.coordinator.answered(from, n.Answer)
	case n.Confirm != 0:
		w.notes.Send(note{Answer: w.confirm(n.Confirm)}, from)
	case n.Verdict != nil:
		w.job.Abort(n.Verdict)
	case n.Suspicion != nil:
		w.job.Suspect(&n.Suspicion.Text)
		w.notes.Send(note{Noted: n.Suspicion.Wave}, from)
	case n.Noted != 0:
		w.coordinator.noted(n.Noted)
	case n.Cleared:
		w.job.Suspect(nil)
	case n.Report != 0:
		w.answers.Send(answer{Wave: n.Report, Statement: w.examiner.describe()}, from)
	}
}

func (w *Watcher) confirm(wave int) *answer {
	if w.announced == nil {
		return &answer{Wave: wave}
	}
	p, f := w.examine(true)
	w.announced = p
	if p == nil {
		w.calm()
		return &answer{Wave: wave}
	}
	return &answer{wave, p, newStatement(w.job, f)}
}
