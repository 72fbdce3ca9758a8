package launch

import (
	"fmt"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/launch/routed"
	"github.com/mpigo/mpigo/internal/liveness"
)

// A silence is the time that a silent process has left to be heard again. The
// supervisor gets it as an event when that has run out.
type silence struct {
	process *process
	timeout time.Duration
	since   time.Time
}

// recordSilence takes a node's word that p has fallen silent, or is heard again.
func (s *supervisor) recordSilence(p *process, event silenceEvent) {
	if event.Silent {
		s.awaitHeartbeat(p, event.Timeout)
	} else {
		p.silence, p.heardSince = nil, time.Now()
	}
}

func (s *supervisor) awaitHeartbeat(p *process, timeout time.Duration) {
	wait := &silence{p, timeout, time.Now()}
	p.silence = wait
	liveness.AfterFunc(timeout/liveness.Ticks*ticksToLose, func() {
		s.inbox.Put(routed.Message{From: routed.Root, Body: wait})
	})
}

// judgeSilence kills a process that has stayed silent while another has not. If
// none has been heard throughout, the job was stopped as a whole, and may go on.
func (s *supervisor) judgeSilence(wait *silence) {
	p := wait.process
	if p.silence != wait || !p.alive() || p.markedFailed {
		return
	}
	heardThroughout := func(other *process) bool {
		return other.joined && !other.markedFailed && other.silence == nil && !other.heardSince.After(wait.since)
	}
	how := fmt.Sprintf("has been silent for %v (peer_timeout)", wait.timeout)
	switch {
	case !slices.ContainsFunc(s.processes, heardThroughout):
		s.awaitHeartbeat(p, wait.timeout)
	case s.outlives(p):
		p.suspicion = " (it " + how + ")"
		s.markFailed(p, "it "+how)
	default:
		s.fail(p.lost(StatusFailed, how))
		s.order(p.host, evictOrder{p.Index})
	}
}
