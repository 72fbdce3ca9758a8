package hang

import (
	"slices"
	"time"
)

// A coordinator holds the waves of the whole job. Only the first live process
// gets any notes for its own.
type coordinator struct {
	live func() []int
	send func(n note, processes ...int)
	log  suspicionLog
	due  *time.Timer // for the next wave
	wait time.Duration

	pulses    map[int]pulse // of the processes that were still when last heard
	wave      int
	answers   map[int]*answer // nil unless a wave is under way
	confirmed bool            // a wave has found them all unchanged
	suspicion *suspicion      // from the next that has
	unnoted   int             // processes that have yet to take that
}

func (c *coordinator) still(process int, p pulse) {
	if c.pulses == nil {
		c.pulses = make(map[int]pulse)
	}
	c.pulses[process] = p
	c.restart()
}

func (c *coordinator) moved(process int) {
	delete(c.pulses, process)
	c.restart()
}

// restart forgets what earlier waves have found.
func (c *coordinator) restart() {
	if c.suspicion != nil {
		c.send(note{Cleared: true}, c.live()...)
	}
	c.answers, c.wait, c.confirmed, c.suspicion = nil, betweenWaves, false, nil
	c.schedule()
}

func (c *coordinator) schedule() {
	c.due.Stop()
	for _, process := range c.live() {
		if _, still := c.pulses[process]; !still {
			return
		}
	}
	c.due.Reset(c.wait)
}

func (c *coordinator) confirm() {
	c.wave, c.answers = c.wave+1, make(map[int]*answer)
	c.send(note{Confirm: c.wave}, c.live()...)
}

func (c *coordinator) answered(process int, a *answer) {
	if c.answers == nil || a.Wave != c.wave {
		return
	}
	if a.Pulse == nil {
		c.moved(process)
		return
	}
	live := c.live()
	c.answers[process] = a
	if slices.ContainsFunc(live, func(p int) bool { return c.answers[p] == nil }) {
		return
	}

	var r report
	unchanged, atRest, underWay, waiting := true, true, int64(0), -1
	for _, p := range live {
		now := *c.answers[p].Pulse
		unchanged, underWay = unchanged && now == c.pulses[p] && now.Live == len(live), underWay+now.Begun-now.Ended
		atRest = atRest && now.AtRest
		if waiting < 0 && now.Waiting {
			waiting = p
		}
		c.pulses[p] = now
		r.add(c.answers[p].Statement)
	}
	c.answers = nil
	switch {
	case !unchanged:
		c.restart()
	case underWay != 0:
		c.wait = min(2*c.wait, maxBetweenWaves)
		c.schedule()
	case waiting >= 0:
		c.judge(&r, atRest, waiting)
	}
}

// judge acts on a job that is still. The process waiting has ranks.
func (c *coordinator) judge(r *report, atRest bool, waiting int) {
	r.tidy()
	verdict := r.verdict(atRest)
	switch {
	case verdict != nil:
		c.send(note{Verdict: verdict}, waiting)
	case !c.confirmed:
		c.confirmed, c.wait = true, beforeSuspicion
		c.schedule()
	default:
		live := c.live()
		c.suspicion, c.unnoted = &suspicion{c.wave, r.suspect(), digest(r.Parked, isForeground, r.Outside)}, len(live)
		c.send(note{Suspicion: c.suspicion}, live...)
	}
}

// noted logs a suspicion once every process holds it. Whoever reads that and ends the job's
// context then finds the report in its error.
func (c *coordinator) noted(wave int) {
	if c.suspicion == nil || c.suspicion.Wave != wave {
		return
	}
	c.unnoted--
	if c.unnoted == 0 {
		c.log.add(c.suspicion)
	}
}
