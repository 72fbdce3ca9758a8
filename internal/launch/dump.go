package launch

import (
	"fmt"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/pace"
)

// dumpTimeout is a little longer than the process that is asked waits for the others.
const dumpTimeout = 3 * time.Second

// requestDump asks the job for a wait-state dump, which says what its ranks are doing,
// unless it has been asked. It reports whether takeDump will follow.
func (s *supervisor) requestDump() bool {
	s.showDump(s.describeSequence())
	i := slices.IndexFunc(s.processes, func(p *process) bool { return p.connected && p.published && !p.markedFailed })
	if s.unanswered == nil && i >= 0 && !s.ended {
		s.asked, s.unanswered = s.processes[i], time.After(pace.Answer.Of(dumpTimeout))
		s.order(s.asked.host, dumpOrder{i})
	}
	return s.unanswered != nil
}

// timeOut ends the job, after it has said where it stands.
func (s *supervisor) timeOut() {
	s.interrupted, s.overdue = true, timedOut(s.job.Timeout)
	if s.verdict != nil || !s.requestDump() {
		s.fail(s.overdue)
	} else {
		s.verdict = s.overdue
	}
}

// takeDump takes the answer to requestDump, which is empty from a program that has none.
func (s *supervisor) takeDump(text string) {
	if s.unanswered == nil {
		return
	}
	s.unanswered = nil
	s.showDump(text)
	if s.overdue != nil {
		s.fail(s.overdue)
	}
}

// showDump prints text, or adds it to the message of the timeout.
func (s *supervisor) showDump(text string) {
	switch {
	case s.overdue != nil && text != "":
		s.overdue.Err = fmt.Errorf("%w; %s", s.overdue.Err, text)
	case text != "":
		s.say(text)
	}
}

// say prints a message between the job's lines, after the last that it was given.
func (s *supervisor) say(text string) {
	s.messages.Go(func() { s.printer.say(text) })
}
