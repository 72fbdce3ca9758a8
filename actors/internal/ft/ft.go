// Package ft is the fault tolerance of a job that outlives its ranks: the record of failures,
// and the failure notices between processes.
package ft

import (
	"encoding/gob"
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
	notices *control.Channel[*pml.Failure]
	tell    func(Update) // posts to every rank
	losses  losses

	// These are the job actor's.
	waiting []func() // calls of After, to repeat once more is known
	untold  bool     // the ranks have yet to hear of some failures
	aborted bool

	mu           sync.Mutex // orders the changes to known
	failed       map[int]bool
	acknowledged map[int]bool
}

// An Update tells a rank actor of all failures so far.
type Update struct {
	Failures    pml.Failures
	ProcessLost bool
}

// A failure notice is a pml.Failure whose cause is portable.
func init() { gob.Register(new(fault.Portable)) }

// Enable has the job outlive its ranks. Until then t knows of no failure, and waits for none.
func (t *Tracker) Enable(router *control.Router, processes int, tell func(Update)) {
	t.control, t.tell = router, tell
	t.losses.once, t.failed, t.acknowledged = make([]sync.Once, processes), make(map[int]bool), make(map[int]bool)
	t.notices = control.NewChannel(router, control.Failures, func(_ int, f *pml.Failure) { t.record(f) })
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
	t.notices.Broadcast(&pml.Failure{Rank: f.Rank, Cause: fault.Port(f.Cause), Progress: f.Progress})
	t.record(f)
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
			t.waiting = append(t.waiting, func() { t.After(ranks[i:], then) })
			return
		}
	}
	then()
}

func (t *Tracker) review() {
	all := t.waiting
	t.waiting = nil
	for _, retry := range all {
		retry()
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
