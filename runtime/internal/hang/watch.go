package hang

import (
	"log/slog"
	"runtime"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Policy says what to do about a hang. All processes of a job have the same policy.
type Policy struct {
	Detect bool
	Abort  bool // end a quiescent job without proof
}

// A message is one step of the protocol. Exactly one field is set.
type message struct {
	// To the coordinator.
	Idle   *idleState
	Moved  bool
	Answer *answer
	Ack    int // the wave whose suspicion the process now holds

	// From the coordinator.
	Confirm   int             // the number of a wave
	Verdict   *fault.Portable // to a process that still has ranks
	Suspicion *suspicion
	Cleared   bool // the suspicion no longer holds

	Report int // from a Reporter: the number of a request for a dump
}

type answer struct {
	Wave  int
	State *idleState // nil unless the process is idle
	Dump  *dump
}

// A Watcher detects when its process is idle, and exchanges messages with the coordinator.
type Watcher struct {
	*Reporter
	job    actors.Inspector
	policy Policy
	inbox  *control.Queue[message]

	// Only Run's goroutine uses the remaining fields.
	examiner    examiner
	changes     <-chan struct{} // nil until the first check of an epoch
	timer       *time.Timer
	backoff     backoff
	announced   *idleState // what the coordinator was last told; nil if the process has moved since
	coordinator coordinator
}

// New returns a watcher for a job that has its routes. Suspicions go to logger.
func New(job actors.Inspector, scope *stacks.Scope, policy Policy, logger *slog.Logger) *Watcher {
	inbox := control.NewQueue[message](job.Control, control.Hang)
	return &Watcher{
		Reporter: newReporter(job, inbox.Channel), job: job, policy: policy, inbox: inbox,
		examiner: examiner{job: job, scope: scope, abort: policy.Abort}, timer: stoppedTimer(),
		coordinator: coordinator{live: job.Control.Live, send: inbox.Send, log: suspicionLog{logger: logger}, due: stoppedTimer()},
	}
}

// Run watches the process, and answers the others, until stop is closed.
func (w *Watcher) Run(stop <-chan struct{}) {
	defer w.timer.Stop()
	defer w.coordinator.due.Stop()
	if w.policy.Detect {
		w.startEpoch()
	}
	for {
		select {
		case <-stop:
			return
		case <-w.changes:
			w.changed()
		case <-w.timer.C:
			w.check()
		case <-w.coordinator.due.C:
			w.coordinator.confirm()
		case <-w.inbox.Ready():
			d := w.inbox.Take()
			w.read(d.From, d.Message)
		}
	}
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

// startEpoch withdraws any claim to be idle and begins to wait for a period without messages.
func (w *Watcher) startEpoch() {
	w.announce(nil)
	w.examiner.startEpoch()
	w.changes = nil
	w.timer.Reset(w.backoff.restart(time.Now()))
}

// changed handles a signal from the monitor. If something has moved, a new epoch starts. Lesser
// activity, such as a call that times out, only brings the next check forward.
func (w *Watcher) changed() {
	switch {
	case w.job.Monitor().Change() == actors.Progressed:
		w.startEpoch()
	case !w.examiner.sawActivity:
		w.timer.Reset(w.backoff.shorten())
	}
}

// announce tells the coordinator that the process is idle or, if p is nil, that it is not.
func (w *Watcher) announce(p *idleState) {
	last := w.announced
	w.announced = p
	switch {
	case w.job.Context().Err() != nil: // ranks that wake because the job has ended are not making progress
	case p == nil && last != nil:
		w.job.Suspect(nil)
		w.inbox.Send(message{Moved: true}, w.job.Control.Live()[0])
	case p != nil && (last == nil || *last != *p):
		w.inbox.Send(message{Idle: p}, w.job.Control.Live()[0])
	}
}

// check runs when the timer expires. It examines the process unless that is too early.
func (w *Watcher) check() {
	if w.examiner.moved() {
		w.startEpoch()
		return
	}
	w.changes = w.job.Monitor().Raised()
	if w.job.Context().Err() != nil {
		return
	}
	early := w.backoff.untilProfile(time.Now(), runtime.NumGoroutine())
	if early > 0 && !w.job.AllParked() {
		w.timer.Reset(early)
		return
	}
	p, _ := w.examine(early <= 0 || w.announced != nil)
	w.announce(p)
}

// examine runs the examiner and schedules the next check.
func (w *Watcher) examine(mayProfile bool) (*idleState, *snapshot) {
	p, f := w.examiner.examine(mayProfile)
	if mayProfile {
		w.backoff.profiled = time.Now()
	}
	w.timer.Stop()
	if w.examiner.sawActivity {
		w.backoff.shorten()
	}
	wait := w.backoff.next(time.Now(), runtime.NumGoroutine(), w.interval(p))
	if wait > 0 {
		w.timer.Reset(wait)
	}
	return p, f
}

// interval returns the longest that the next check may be put off, or 0 if the monitor will signal
// every change that matters.
func (w *Watcher) interval(p *idleState) time.Duration {
	switch {
	case p == nil || w.examiner.sawActivity || w.policy.Abort && !p.Quiescent:
		return maxWait
	case p.Outside:
		return maxIdleWait
	}
	return 0
}

func (w *Watcher) read(from int, n message) {
	switch {
	case n.Idle != nil:
		w.coordinator.idle(from, *n.Idle)
	case n.Moved:
		w.coordinator.moved(from)
	case n.Answer != nil:
		w.coordinator.answered(from, n.Answer)
	case n.Confirm != 0:
		w.inbox.Send(message{Answer: w.confirm(n.Confirm)}, from)
	case n.Verdict != nil:
		w.job.Abort(n.Verdict)
	case n.Suspicion != nil:
		w.job.Suspect(&n.Suspicion.Text)
		w.inbox.Send(message{Ack: n.Suspicion.Wave}, from)
	case n.Ack != 0:
		w.coordinator.acknowledged(n.Ack)
	case n.Cleared:
		w.job.Suspect(nil)
	case n.Report != 0:
		w.answers.Send(answer{Wave: n.Report, Dump: w.examiner.describe()}, from)
	}
}

func (w *Watcher) confirm(wave int) *answer {
	if w.announced == nil {
		return &answer{Wave: wave}
	}
	p, f := w.examine(true)
	w.announced = p
	if p == nil {
		w.startEpoch()
		return &answer{Wave: wave}
	}
	return &answer{wave, p, newDump(w.job, f)}
}
