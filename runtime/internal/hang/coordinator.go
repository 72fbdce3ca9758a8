package hang

import (
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/pace"
)

// A coordinator runs the waves for the whole job. Every watcher has one, but only that of the
// first live process gets messages.
type coordinator struct {
	live func() []int
	send func(n message, processes ...int)
	log  suspicionLog
	due  *time.Timer // for the next wave
	wait time.Duration

	states         map[int]idleState // of the processes that last reported being idle
	wave           int
	answers        map[int]*answer // nil unless a wave is under way
	confirmed      bool            // a wave has found every process unchanged
	suspicion      *suspicion      // raised by the second such wave
	unacknowledged int             // processes that have yet to acknowledge the suspicion
}

func (c *coordinator) idle(process int, p idleState) {
	if c.states == nil {
		c.states = make(map[int]idleState)
	}
	c.states[process] = p
	c.restart()
}

func (c *coordinator) moved(process int) {
	delete(c.states, process)
	c.restart()
}

// restart forgets what earlier waves have found.
func (c *coordinator) restart() {
	if c.suspicion != nil {
		c.send(message{Cleared: true}, c.live()...)
	}
	c.answers, c.wait, c.confirmed, c.suspicion = nil, betweenWaves, false, nil
	c.schedule()
}

func (c *coordinator) schedule() {
	c.due.Stop()
	for _, process := range c.live() {
		if _, idle := c.states[process]; !idle {
			return
		}
	}
	c.due.Reset(pace.Watch.Of(c.wait))
}

func (c *coordinator) confirm() {
	c.wave, c.answers = c.wave+1, make(map[int]*answer)
	c.send(message{Confirm: c.wave}, c.live()...)
}

func (c *coordinator) answered(process int, a *answer) {
	if c.answers == nil || a.Wave != c.wave {
		return
	}
	if a.State == nil {
		c.moved(process)
		return
	}
	live := c.live()
	c.answers[process] = a
	if slices.ContainsFunc(live, func(p int) bool { return c.answers[p] == nil }) {
		return
	}

	var r report
	unchanged, quiescent, inFlight, waiting := true, true, int64(0), -1
	for _, p := range live {
		now := *c.answers[p].State
		unchanged, inFlight = unchanged && now == c.states[p] && now.Live == len(live), inFlight+now.Begun-now.Ended
		quiescent = quiescent && now.Quiescent
		if waiting < 0 && now.Waiting {
			waiting = p
		}
		c.states[p] = now
		r.add(c.answers[p].Dump)
	}
	c.answers = nil
	switch {
	case !unchanged:
		c.restart()
	case inFlight != 0:
		c.wait = min(2*c.wait, maxBetweenWaves)
		c.schedule()
	case waiting >= 0:
		c.decide(&r, quiescent, waiting)
	}
}

// decide acts on a job whose processes are all idle. waiting is a process that has live ranks.
func (c *coordinator) decide(r *report, quiescent bool, waiting int) {
	r.normalize()
	verdict := r.verdict(quiescent)
	switch {
	case verdict != nil:
		c.send(message{Verdict: verdict}, waiting)
	case !c.confirmed:
		c.confirmed, c.wait = true, beforeSuspicion
		c.schedule()
	default:
		live := c.live()
		c.suspicion, c.unacknowledged = &suspicion{c.wave, r.suspect(), digest(r.Parked, isForeground, r.Outside)}, len(live)
		c.send(message{Suspicion: c.suspicion}, live...)
	}
}

// acknowledged logs a suspicion once every process holds it. A user who reads the log and then
// ends the job's context is thus sure to find the report in the job's error.
func (c *coordinator) acknowledged(wave int) {
	if c.suspicion == nil || c.suspicion.Wave != wave {
		return
	}
	c.unacknowledged--
	if c.unacknowledged == 0 {
		c.log.add(c.suspicion)
	}
}
