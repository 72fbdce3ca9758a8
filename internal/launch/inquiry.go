package launch

import (
	"fmt"
	"slices"
	"time"
)

// inquiryPatience is a little longer than the process that is asked waits for the others.
const inquiryPatience = 3 * time.Second

// inquire asks the job what its ranks are doing, unless it has been asked. It
// reports whether described will follow.
func (s *supervisor) inquire() bool {
	i := slices.IndexFunc(s.processes, func(p *process) bool { return p.connected && p.published && !p.buried })
	if s.unanswered == nil && i >= 0 && !s.ended {
		s.asked, s.unanswered = s.processes[i], time.After(inquiryPatience)
		s.order(s.asked.host, inquiryOrder{i})
	}
	return s.unanswered != nil
}

// timeOut ends the job, after it has said where it stands.
func (s *supervisor) timeOut() {
	s.interrupted, s.overdue = true, timedOut(s.job.Timeout)
	if s.verdict != nil || !s.inquire() {
		s.fail(s.overdue)
	} else {
		s.verdict = s.overdue
	}
}

// described takes the answer to inquire, which is empty from a program that has none.
func (s *supervisor) described(text string) {
	if s.unanswered == nil {
		return
	}
	s.unanswered = nil
	switch {
	case s.overdue != nil && text != "":
		s.overdue.Err = fmt.Errorf("%w; %s", s.overdue.Err, text)
	case text != "":
		s.say(text)
	}
	if s.overdue != nil {
		s.fail(s.overdue)
	}
}

// say prints a message between the job's lines, after the last that it was given.
func (s *supervisor) say(text string) {
	s.messages.Go(func() { (&source{to: s.printer.err}).write([]byte("mpirun-go: " + text + "\n")) })
}
