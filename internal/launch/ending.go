package launch

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/pace"
)

// suspect takes note of a failure that is often only the sign of another one.
func (s *supervisor) suspect(f *failure) {
	if s.terminating {
		s.fail(f) // the signal is the cause
	} else if s.symptom == nil {
		s.symptom, s.doubted = f, time.After(doubt)
	}
}

// fail ends the job, with f as its verdict unless it has one. Processes that
// have joined are told the cause, and the others get SIGTERM.
func (s *supervisor) fail(f *failure) {
	s.verdict = cmp.Or(s.verdict, f)
	s.symptom, s.doubted = nil, nil
	s.end(f)
	if s.deadline != nil {
		return
	}
	s.deadline = time.After(pace.Grace.Of(s.params().KillGrace))
	s.orderAll(terminateOrder{})
}

// end tells the processes that the job has failed or, for nil, succeeded. A failure after a success
// is news only to the programs that would join the next job.
func (s *supervisor) end(f *failure) {
	switch {
	case f != nil && !s.failed:
		s.ended, s.failed = true, true
		s.orderAll(endOrder{&oob.Failed{Cause: f.cause}, f.reporter, s.terminating})
	case !s.ended:
		s.ended = true
		s.orderAll(endOrder{})
		s.judgeSequence()
	}
}

// signalled passes a signal on. One that ends the job does not abort it, so
// that ranks can still communicate while they clean up.
func (s *supervisor) signalled(sig os.Signal) {
	switch {
	case awaitsKeyboard(sig) && inForeground():
		return // it dates from before the shell's fg
	case suspends(sig) || resumes(sig):
		s.stop = sig
		s.pause(suspends(sig))
		for _, h := range s.hosts {
			h.suspending = suspends(sig) && !h.done
		}
	case requestsDump(sig):
		s.requestDump()
	case !slices.Contains(endingSignals(), sig):
	case s.interrupted:
		s.kill()
		return
	default:
		s.interrupted = true
		s.terminate(interruption(sig))
	}
	s.orderAll(signalOrder{signalName(sig)})
}

// terminate starts the time that processes have to clean up after a signal.
func (s *supervisor) terminate(f *failure) {
	s.terminating, s.verdict = true, cmp.Or(s.verdict, f)
	s.deadline = time.After(pace.Grace.Of(s.params().KillGrace))
}

// daemonSignalled ends the job as a signal to the launcher does. A batch system signals every
// daemon and the launcher at once, so only the first of those counts.
func (s *supervisor) daemonSignalled(h *host, event signalledEvent) {
	if !s.terminating {
		s.terminate(h.failure(event.reason()))
		s.orderAll(signalOrder(event))
	}
}

// suspended stops the launcher once every host has passed the stop on.
func (s *supervisor) suspended(h *host) {
	if !h.suspending {
		return
	}
	h.suspending = false
	switch {
	case slices.ContainsFunc(s.hosts, func(h *host) bool { return h.suspending }):
	case awaitsKeyboard(s.stop) && inForeground():
		s.signalled(continueSignal)
	default:
		suspendSelf()
	}
}

// kill ends every process now. If none is left, only the reader of the output
// holds the launcher back, and a user who has interrupted does not wait for it.
func (s *supervisor) kill() {
	s.deadline = nil
	if !s.anyAlive() {
		s.abandoned = s.interrupted
		return
	}
	s.deadline = time.After(doubt)
	s.orderAll(killOrder{})
}
