package launch

import (
	"cmp"
	"os"
	"slices"
	"syscall"
	"time"
)

// suspect takes note of a failure that is often only the sign of another one.
func (s *supervisor) suspect(f *failure) {
	if s.symptom == nil {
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
	s.deadline = time.After(patience)
	for _, p := range s.processes {
		if p.alive() && p.link == nil {
			p.signal(syscall.SIGTERM)
		}
	}
}

// end tells the processes, once, that the job has failed or, for nil, succeeded.
func (s *supervisor) end(f *failure) {
	if s.ended {
		return
	}
	s.ended, s.ending = true, f
	for _, p := range s.processes {
		if p.connected {
			s.tellEnding(p)
		}
	}
}

func (s *supervisor) tellEnding(p *process) {
	if s.ending == nil {
		p.link.End(nil, false)
		return
	}
	p.link.End(s.ending.cause, s.ending.reporter == p)
}

// signalled passes a signal on. One that ends the job does not abort it, so
// that ranks can still communicate while they clean up.
func (s *supervisor) signalled(sig os.Signal) {
	if slices.Contains(endingSignals(), sig) {
		if s.interrupted {
			s.kill()
			return
		}
		s.interrupted = true
		s.verdict = cmp.Or(s.verdict, interruption(sig))
		s.deadline = time.After(patience)
	}
	for _, p := range s.processes {
		if p.alive() && (p.grouped || !sentByTerminal(sig)) {
			p.signal(sig)
		}
	}
	followSignal(sig)
}

// kill ends every process now. If none is left, only the reader of the output
// holds the launcher back, and a user who has interrupted does not wait for it.
func (s *supervisor) kill() {
	s.abandoned = s.interrupted
	s.deadline = nil
	for _, p := range s.processes {
		if !p.alive() {
			continue
		}
		s.abandoned = false
		s.deadline = time.After(doubt)
		p.signal(os.Kill)
		if p.exit != nil {
			// What has joined is beyond the reach of signals, but exits upon this.
			p.link.Close()
			p.connected = false
		}
	}
}
