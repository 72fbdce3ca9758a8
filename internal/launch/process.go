package launch

import (
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
)

// A process is what the supervisor has heard of a node's child.
type process struct {
	placement
	host    *host
	command string

	membership
	exit      *exit
	gone      bool // it was never started, or its host is lost
	abandoned bool // its output had not ended when its time ran out

	silence    *silence  // nil unless its node has reported it silent
	heardSince time.Time // when it joined, or its last silence ended

	unfinished [channels]unfinished // the printer's
}

// A membership is a process's part in one job of a sequence.
type membership struct {
	joined, connected bool
	published         bool     // its first card
	card              oob.Card // of the exchange that is under way
	exchanging        bool     // so it has one
	finished          bool     // its ranks have returned nil
	failed            bool     // it has reported a cause
	markedFailed      bool     // the job goes on without it
	suspicion         string   // why, if another could not reach it
	waiting           bool     // for the next job
}

// alive reports whether the child, or whatever joined in its place, may still run.
func (p *process) alive() bool { return !p.gone && (p.exit == nil || p.connected) }

func (s *supervisor) admitted(p *process, admitted bool) {
	p.joined, p.connected, s.anyJoined = admitted, admitted, true
	p.heardSince = time.Now()
	s.missAbsent()
}

func (s *supervisor) received(p *process, report oob.Report) {
	if text, is := report.(oob.Description); is {
		s.takeDump(string(text))
	}
	if prediction, is := report.(oob.Prediction); is && s.job.Simulation != nil {
		s.prediction = &prediction
	}
	if s.ended || p.markedFailed {
		return
	}
	switch report := report.(type) {
	case oob.Card:
		if p.exchanging {
			return
		}
		p.card, p.published, p.exchanging = report, true, true
		s.published++
		if s.published == len(s.processes) {
			s.publish()
		}
	case oob.Finished:
		s.finish(p)
	case oob.Outlive:
		s.outlive()
	case oob.Suspicion:
		s.evict(p, report)
	case oob.Failed:
		p.failed = true
		if _, symptom := errors.AsType[*fault.Lost](report.Cause); symptom {
			s.suspect(p.reported(report.Cause))
		} else {
			s.fail(p.reported(report.Cause))
		}
	}
}

// finish counts p among those that the job no longer waits for.
func (s *supervisor) finish(p *process) {
	if p.finished {
		return
	}
	p.finished = true
	s.finished++
	switch {
	case s.finished < len(s.processes):
	case s.symptom != nil:
		s.fail(s.symptom)
	default:
		s.end(nil)
	}
}

func (s *supervisor) publish() {
	cards := make([]oob.Card, len(s.processes))
	for i, p := range s.processes {
		cards[i], p.card, p.exchanging = p.card, nil, false
	}
	s.published = 0
	s.orderAll(publishOrder{cards})
}

func (s *supervisor) disconnected(p *process, violation string) {
	p.connected = false
	if violation != "" {
		s.fail(p.lost(StatusFailed, fmt.Sprintf("sent a %s", violation)))
	}
	s.judge(p)
}

// judge is called when p's child has exited or its connection has closed. Those
// come in either order, and only both together tell all that it had to say.
func (s *supervisor) judge(p *process) {
	if s.departed == nil && p.exit != nil && !p.connected {
		s.departed = p
	}
	defer s.judgeSequence()
	if p.failed {
		return
	}
	if s.outlives(p) {
		s.judgeOutlived(p)
		return
	}
	if p.exit == nil {
		if !p.finished {
			s.suspect(p.lost(StatusFailed, "left the job before its ranks had returned"))
		}
		return
	}
	switch f := p.exitFailure(); {
	case s.job.Simulation != nil && !p.published && !p.connected:
		s.fail(p.unsimulated())
	case f != nil && !p.connected:
		s.fail(f)
	case f != nil && (p.exit.Status == 0 || s.terminating):
		// A wrapper has left its program running, whose own end will tell.
	case f != nil:
		s.suspect(f)
	case !p.joined && s.absent == nil:
		s.absent = p
		s.missAbsent()
	}
}

// missAbsent fails a job that one process has joined and another never will.
// Where none joins, the programs are simply not MPI programs.
func (s *supervisor) missAbsent() {
	if s.absent != nil && s.anyJoined {
		s.fail(s.absent.lost(StatusFailed, "exited with status 0 before it joined the job"))
	}
}
