package simulation

import (
	"time"

	"github.com/mpigo/mpigo/internal/memory"
)

// A lane carries frames in their order.
//
// On a platform that takes time, a frame between hosts first takes its sender's Overhead. Its bytes then flow, once
// those of the frame before it have. It then takes the latency and some jitter, and last its receiver's Overhead.
// In a search, a lane is a thread whose steps are the arrivals.
type lane struct {
	thread
	path
	channel     *Channel
	footprint   memory.Region
	first, last *frame        // that have not arrived
	unsent      *frame        // the first of those whose bytes have not all left, or nil
	lastArrival time.Duration // that is on the timeline
	own         frame         // most lanes carry one at a time
	ownInUse    bool
}

// A path leads from one rank to another.
type path struct {
	source, dest int
	remote       bool // it leaves the host
	latency      time.Duration
}

func (l *lane) append(s *Scheduler, f *frame) {
	if l.first == nil {
		l.first = f
	} else {
		l.last.next = f
	}
	l.last, f.ready = f, l.afterOverhead(s, l.source)
	switch {
	case s.search != nil && l.first == f:
		s.enable(l)
	case s.search == nil && l.unsent == nil:
		l.unsent = f
		l.transmit(s)
		s.signalIfIdle()
	}
}

// afterOverhead returns when a rank has dealt with one more frame.
func (l *lane) afterOverhead(s *Scheduler, rank int) time.Duration {
	if !l.remote || s.Platform.Overhead == 0 {
		return s.clock.now
	}
	p := s.network.port(rank)
	p.busyUntil = s.clock.after(max(p.busyUntil-s.clock.now, 0) + s.Platform.Overhead)
	return p.busyUntil
}

// transmit sends frames, up to one that takes time.
func (l *lane) transmit(s *Scheduler) {
	for ; l.unsent != nil; l.transmitted(s) {
		if l.unsent.ready > s.clock.now {
			s.at(l.unsent.ready, l.source, (*departure)(l))
			return
		}
		if s.clock.flows.Start(s.clock.now, l.source, l.dest, len(l.unsent.payload), l) {
			s.clock.flowing++
			return
		}
	}
}

// transmitted follows the last byte of the first frame that was unsent.
func (l *lane) transmitted(s *Scheduler) {
	c, f := l.channel, l.unsent
	l.unsent = f.next
	latency := l.latency
	if l.remote && s.Platform.Jitter > 0 {
		latency += time.Duration(s.random.Int64N(int64(s.Platform.Jitter) + 1))
	}
	if f.done != nil {
		s.enable(&event{call: func() { c.release(f, c.place(f)) }})
	}
	var next step = l
	if l.remote && s.Platform.Overhead > 0 {
		next = (*reception)(l)
	}
	l.lastArrival = max(s.clock.after(latency), l.lastArrival)
	s.at(l.lastArrival, l.dest, next)
}

// A departure is the step at which a sender's overhead is over.
type departure lane

func (d *departure) take(s *Scheduler) bool {
	(*lane)(d).transmit(s)
	return false
}

// A reception is the step at which a receiver's overhead begins.
type reception lane

func (r *reception) take(s *Scheduler) bool {
	s.at((*lane)(r).afterOverhead(s, r.dest), r.dest, (*lane)(r))
	return false
}

// take is the arrival of the first frame.
func (l *lane) take(s *Scheduler) bool {
	if s.search != nil && l.holdBack(s) {
		return false
	}
	f := l.first
	l.first = f.next
	if s.search != nil && l.first != nil {
		s.enable(l)
	}
	l.channel.deliver(s, f)
	return false
}

// MaxLateness is how long a search may hold back a message that its inbox allows to be late.
const MaxLateness = time.Second

// holdBack may put the first frame off until a sleeping goroutine has woken, which might send a rival.
func (l *lane) holdBack(s *Scheduler) bool {
	c, f := &s.clock, l.first
	if c.dropStopped(); !s.search.late || len(c.timeline) == c.idle {
		return false
	}
	until := time.Duration(c.timeline[0].major)
	if until-f.ready > MaxLateness || s.random.IntN(8) == 0 {
		return false
	}
	s.beginEvent()
	late := l.channel.inbox.MayBeLate(f.header)
	s.endEvent()
	if late {
		s.at(until, l.dest, l)
	}
	return late
}
