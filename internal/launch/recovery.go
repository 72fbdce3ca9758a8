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
	return p.buried || s.outliving == len(s.processes) && !s.ended && s.verdict == nil &&
		slices.ContainsFunc(s.processes, func(other *process) bool { return other != p && other.connected && !other.buried })
}

// mourn is judge for a process that the job outlives. It is dead once its
// connection has closed, and its exit may tell why.
func (s *supervisor) mourn(p *process) {
	if p.connected {
		return
	}
	how := "it left the job"
	if p.exit != nil {
		how = "it " + p.exit.How
		s.say(p.lost(StatusFailed, p.exit.How+p.suspicion+"; the job goes on").Err.Error())
	}
	s.bury(p, how)
}

// evict kills a process that another cannot reach, so that all agree on who lives.
func (s *supervisor) evict(accuser *process, suspicion oob.Suspicion) {
	if accuser.buried || uint(suspicion.Process) >= uint(len(s.processes)) {
		return
	}
	if p := s.processes[suspicion.Process]; !p.buried && s.outlives(p) {
		p.suspicion = fmt.Sprintf(" (%s: %s)", accuser.name(), suspicion.Reason)
		s.bury(p, "it was given up by "+accuser.name())
	}
}

func (s *supervisor) bury(p *process, how string) {
	if !p.buried {
		p.buried = true
		s.orderAll(buryOrder{p.Index, how})
		s.finish(p)
	}
}
