// Package trace records what ranks spend their time on, and writes it for the
// whole job: as a file of Chrome's trace events, or as a table of statistics.
//
// The package is part of the engine and carries no promise of compatibility.
package trace

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/actors/pml"
)

// MaxEvents is how many calls and messages a job's trace holds. Each process has an equal share,
// and drops the events that come after its share is full.
const MaxEvents = 1_000_000

// A Time is in nanoseconds since 1970, by the clock of some host.
type Time int64

// A Moment is a point in the life of a rank. Many have the same time in a simulated job, but no two the same order.
type Moment struct {
	Time  Time
	Order int
}

// A Call is one call of the library by the user's code.
type Call struct {
	Name       string
	Start, End Moment
}

// A Message is one end of a point-to-point message.
type Message struct {
	Comm              pml.Context
	Source, Dest, Tag int // ranks of the world
	Bytes             int
	Sent              bool
	Started           int    // the order of that moment, which places the message among those that it cannot overtake
	At                Moment // within the call that sent it, or that took its result
}

// A Total sums up the calls of one name.
type Total struct {
	Count int
	Time  time.Duration
}

// A Log is the record of one rank.
type Log struct {
	Rank       int
	Start, End Time // of its body
	Calls      []Call
	Messages   []Message
	Dropped    int // events that did not fit
	Totals     map[string]Total
}

// A Recorder holds the logs of one process.
type Recorder struct {
	now       func() time.Time
	epoch     time.Time
	remaining atomic.Int64

	mu    sync.Mutex
	ranks []*Rank
	steps []Call // of the wire-up
}

// NewRecorder returns a recorder that keeps up to the given number of events, and all totals, by a clock.
func NewRecorder(events int, now func() time.Time) *Recorder {
	r := &Recorder{now: now, epoch: now()}
	r.remaining.Store(int64(events))
	return r
}

// Now returns the time. It never goes back, even if the host's clock is set.
func (r *Recorder) Now() Time { return Time(r.epoch.UnixNano()) + Time(r.now().Sub(r.epoch)) }

// Step records a step of the wire-up that ends now. It began when the one before ended, or
// with the recorder.
func (r *Recorder) Step(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	start := Moment{Time: Time(r.epoch.UnixNano())}
	if len(r.steps) > 0 {
		start = r.steps[len(r.steps)-1].End
	}
	r.steps = append(r.steps, Call{name, start, Moment{Time: r.Now()}})
}

func (r *Recorder) wireUp() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.steps)
}

func (r *Recorder) reserveEvent() bool { return r.remaining.Load() > 0 && r.remaining.Add(-1) >= 0 }

// A Rank is a log that is being written. Any goroutine may call its methods.
type Rank struct {
	*Recorder
	mu      sync.Mutex
	log     Log
	moments int
}

// Begin returns the log of a rank whose body starts now.
func (r *Recorder) Begin(rank int) *Rank {
	l := &Rank{Recorder: r, log: Log{Rank: rank, Start: r.Now(), Totals: make(map[string]Total)}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ranks = append(r.ranks, l)
	return l
}

// End records that the body has ended.
func (l *Rank) End() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.log.End = l.Now()
}

// Moment returns the present one.
func (l *Rank) Moment() Moment {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.moment()
}

// moment is called with mu, so that time and order never disagree.
func (l *Rank) moment() Moment {
	l.moments++
	return Moment{l.Now(), l.moments}
}

// Call records a call that ends now.
func (l *Rank) Call(name string, start Moment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	end := l.moment()
	total := l.log.Totals[name]
	l.log.Totals[name] = Total{total.Count + 1, total.Time + time.Duration(end.Time-start.Time)}
	if l.reserveEvent() {
		l.log.Calls = append(l.log.Calls, Call{name, start, end})
	} else {
		l.log.Dropped++
	}
}

// Message records a message that has been sent or received.
func (l *Rank) Message(m Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reserveEvent() {
		l.log.Messages = append(l.log.Messages, m)
	} else {
		l.log.Dropped++
	}
}

// logs returns a copy of every rank's log. A body that is still running is shown as ending now.
func (r *Recorder) logs() []Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	logs := make([]Log, len(r.ranks))
	for i, l := range r.ranks {
		l.mu.Lock()
		log := l.log
		log.Calls, log.Messages, log.Totals = slices.Clone(log.Calls), slices.Clone(log.Messages), maps.Clone(log.Totals)
		log.End = cmp.Or(log.End, r.Now())
		l.mu.Unlock()
		logs[i] = log
	}
	return logs
}
