// Package ft is the fault tolerance of a job that outlives its ranks: the record of failures,
// and the failure notices between processes.
package ft

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Tracker records each failure once in its process, and then tells every rank there.
//
// A process learns of a failure only from the rank's own process, behind all that
// the rank has sent, or by losing that process. What it hears from a third waits.
type Tracker struct {
	known atomic.Pointer[pml.Failures]

	control *control.Router
	notices *control.Channel[*notice]
	tell    func(Update) // posts to every rank
	losses  losses

	// These are the job actor's.
	unmarked [][]*notice // by process, those whose marker has yet to come
	waiting  []action
	untold   bool // the ranks have yet to hear of some failures
	aborted  bool

	mu           sync.Mutex // orders the changes to known
	failed       map[int]bool
	acknowledged map[int]bool
}

// An Update tells a rank actor of all failures so far.
type Update struct {
	Failures    pml.Failures
	ProcessLost bool
}

// A notice is a pml.Failure as other processes get it.
type notice struct {
	Rank     int
	Cause    *fault.Portable
	Progress map[pml.Context]pml.Progress
}

// An action is something to do once some ranks are known to have failed.
type action struct {
	ranks []int
	then  func()
}

// Enable has the job outlive its ranks. Until then t knows of no failure, and waits for none.
func (t *Tracker) Enable(router *control.Router, processes int, tell func(Update)) {
	t.control, t.tell, t.notices = router, tell, control.NewChannel(router, control.Failures, t.read)
	t.losses.once, t.unmarked = make([]sync.Once, processes), make([][]*notice, processes)
	t.failed, t.acknowledged = make(map[int]bool), make(map[int]bool)
}

// Enabled reports whether the job outlives its ranks.
func (t *Tracker) Enabled() bool { return t.control != nil }

// Known returns the failures that the process knows.
func (t *Tracker) Known() pml.Failures {
	if failures := t.known.Load(); failures != nil {
		return *failures
	}
	return nil
}

// Announce lets the job go on without a rank of this process. Only the job actor may call it.
func (t *Tracker) Announce(f *pml.Failure) {
	t.notices.Broadcast(&notice{f.Rank, fault.Port(f.Cause), f.Progress})
	t.record(f)
}

// read keeps each notice until the marker that follows it, which is nil.
func (t *Tracker) read(from int, n *notice) {
	queue := &t.unmarked[from]
	if n != nil {
		*queue = append(*queue, n)
	} else if len(*queue) > 0 {
		n, *queue = (*queue)[0], (*queue)[1:]
		t.record(&pml.Failure{Rank: n.Rank, Cause: n.Cause, Progress: n.Progress})
	}
}

// record leaves the telling until the job actor has read its other messages, because
// ranks often fail in numbers and each update goes to all.
func (t *Tracker) record(f *pml.Failure) {
	if t.enter(f) && !t.untold {
		t.untold = true
		t.control.Do(func() {
			t.untold = false
			t.tell(Update{Failures: t.Known()})
			t.review()
		})
	}
}

// enter adds to the known failures, and reports whether it has.
func (t *Tracker) enter(news ...*pml.Failure) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	failures := t.Known()
	known := len(failures)
	for _, f := range news {
		f.Again = t.failed[f.Rank]
		if !f.Again || f.Lost {
			t.failed[f.Rank], failures = true, append(failures, f)
		}
	}
	t.known.Store(&failures)
	return len(failures) > known
}

// After calls then once the failures of the ranks are on record, or the job
// has failed. Only the job actor may call it.
func (t *Tracker) After(ranks []int, then func()) {
	if t.Enabled() && !t.aborted {
		t.mu.Lock()
		i := slices.IndexFunc(ranks, func(rank int) bool { return !t.failed[rank] })
		t.mu.Unlock()
		if i >= 0 {
			t.waiting = append(t.waiting, action{ranks[i:], then})
			return
		}
	}
	then()
}

func (t *Tracker) review() {
	all := t.waiting
	t.waiting = nil
	for _, a := range all {
		t.After(a.ranks, a.then)
	}
}

// Abort says that the job has failed. Only the job actor may call it.
func (t *Tracker) Abort() {
	t.aborted = true
	t.review()
}

// Acknowledge records that the program knows of the failure of a rank.
func (t *Tracker) Acknowledge(rank int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acknowledged[rank] = true
}

// Acknowledged returns the failed ranks that a rank of this process has acknowledged.
func (t *Tracker) Acknowledged() []int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.acknowledged))
}
