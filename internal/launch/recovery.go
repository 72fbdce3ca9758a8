package launch

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/internal/oob"
)

// outlive lets the job go on without processes that die, once all have asked for
// that. Whether it then succeeds is for the survivors to say.
func (s *supervisor) outlive() {
	s.outliving++
	if s.outliving == len(s.processes) {
		s.orderAll(outliveOrder{})
	}
}

// outlives reports whether the end of p need not be that of the job.
func (s *supervisor) outlives(p *process) bool {
	return p.markedFailed || s.outliving == len(s.processes) && !s.ended && s.verdict == nil &&
		slices.ContainsFunc(s.processes, func(other *process) bool { return other != p && other.connected && !other.markedFailed })
}

// judgeOutlived is judge for a process that the job outlives. It is dead once its
// connection has closed, and its exit may tell why.
func (s *supervisor) judgeOutlived(p *process) {
	if p.connected {
		return
	}
	how := "it left the job"
	if p.exit != nil {
		how = "it " + p.exit.How
		s.say(p.lost(StatusFailed, p.exit.How+p.suspicion+"; the job goes on").Err.Error())
	}
	s.markFailed(p, how)
}

// evict kills a process that another cannot reach, so that all agree on who lives.
func (s *supervisor) evict(reporter *process, suspicion oob.Suspicion) {
	if reporter.markedFailed || uint(suspicion.Process) >= uint(len(s.processes)) {
		return
	}
	if p := s.processes[suspicion.Process]; !p.markedFailed && s.outlives(p) {
		p.suspicion = fmt.Sprintf(" (%s: %s)", reporter.name(), suspicion.Reason)
		s.markFailed(p, "it was given up by "+reporter.name())
	}
}

func (s *supervisor) markFailed(p *process, how string) {
	if !p.markedFailed {
		p.markedFailed = true
		s.orderAll(markFailedOrder{p.Index, how})
		s.finish(p)
	}
}
