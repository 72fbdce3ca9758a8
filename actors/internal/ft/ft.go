// Package ft is the fault tolerance of a job that outlives its ranks: the record of failures, and the
// failure notices between processes.
//
// Under recovery, the job actor records a rank's failure instead of ending the job. It tells the other
// job actors, and then those of its own ranks that subscribe to the failure. Every rank is told of the
// first failure. After that, a rank with few pending operations subscribes only to the ranks that it
// depends on. It catches up on the other failures before it posts a receive or keeps a message.
//
// Each rank fails the receives that need the failed rank, and the collectives which that rank had not
// finished. All ranks come to the same answer, so no communicator has to be revoked.
//
// mpirun-go kills a process that another process has given up as lost. A process that is marked failed
// is therefore really dead, which is the perfect failure detector that package agree needs.
package ft

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A Tracker records each failure once in its process, and then tells the ranks there that subscribe to it.
//
// A process learns of a failure only from the rank's own process, behind all that
// the rank has sent, or by losing that process. What it hears from a third waits.
type Tracker struct {
	known atomic.Pointer[pml.Failures]

	size        int   // of the job
	ranks       []int // of this process
	control     *control.Router
	notices     *control.Channel[notice]
	tell        func(rank int, u Update) // posts to the rank, if it is of this process
	subscribers subscribers
	losses      losses

	// These are the job actor's.
	waiting []func() // calls of After, to repeat once more is known
	checked []int    // the last list that After has found on record; all voters of an agreement pass the same
	untold  bool     // the ranks have yet to hear of some failures
	aborted bool

	mu           sync.Mutex // orders the changes to known
	acknowledged map[int]bool
}

// An Update tells a rank actor of all failures so far.
type Update struct {
	Failures    *pml.Failures
	ProcessLost bool
}

// A notice tells other processes of a rank that has failed in this one.
type notice struct {
	Rank     int
	Cause    *fault.Portable
	Progress map[pml.Context]pml.Progress
}

// Enable has the job outlive its ranks. Until then t knows of no failure, and waits for none.
func (t *Tracker) Enable(router *control.Router, id *bootstrap.Identity, tell func(rank int, u Update)) {
	t.size, t.ranks, t.control, t.tell = id.Size, id.Ranks, router, tell
	t.subscribers.toAll, t.subscribers.toRank = make(map[int]bool), make(map[int]map[int]bool)
	t.losses.once, t.acknowledged = make([]sync.Once, id.Processes), make(map[int]bool)
	t.notices = control.NewChannel(router, control.Failures, func(_ int, n notice) {
		t.record(&pml.Failure{Rank: n.Rank, Cause: n.Cause, Progress: n.Progress})
	})
}

// Enabled reports whether the job outlives its ranks.
func (t *Tracker) Enabled() bool { return t.control != nil }

// Known returns the failures that the process knows.
func (t *Tracker) Known() *pml.Failures { return t.known.Load() }

// Announce lets the job go on without a rank of this process. Only the job actor may call it.
func (t *Tracker) Announce(f *pml.Failure) {
	t.notices.Broadcast(notice{f.Rank, fault.Port(f.Cause), f.Progress})
	t.record(f)
}

// record leaves the telling until the job actor has read its other messages, because
// ranks often fail in numbers and an update may go to all.
func (t *Tracker) record(f *pml.Failure) {
	if t.enter(f) && !t.untold {
		t.untold = true
		t.control.Do(func() {
			t.untold = false
			t.tellSubscribers()
			t.review()
		})
	}
}

// enter adds to the known failures, and reports whether it has.
func (t *Tracker) enter(news ...*pml.Failure) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	failures := t.Known()
	for _, f := range news {
		failures = failures.With(f, t.size)
	}
	return t.known.Swap(failures) != failures
}

// After calls then once the failures of some ranks are on record, or the job
// has failed. Only the job actor may call it, and the list must not change afterwards.
func (t *Tracker) After(failed []int, then func()) {
	if t.Enabled() && !t.aborted && !memory.Same(memory.Bytes(failed), memory.Bytes(t.checked)) {
		known := t.Known()
		i := slices.IndexFunc(failed, func(rank int) bool { return known.Of(rank) == nil })
		if i >= 0 {
			t.waiting = append(t.waiting, func() { t.After(failed[i:], then) })
			return
		}
		t.checked = failed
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

// A Cursor lets the ranks of a process acknowledge one growing list of failures between them.
type Cursor struct{ done int } // the Tracker's mu guards it

// Acknowledge records that the program knows of failures, unless they are those of ranks that it
// keeps. It skips what earlier calls with the cursor have seen of the list.
func (t *Tracker) Acknowledge(failures []*pml.Failure, kept ranks.Set, c *Cursor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; c.done < len(failures); c.done++ {
		if rank := failures[c.done].Rank; kept.Rank(rank) < 0 {
			t.acknowledged[rank] = true
		}
	}
}

// Knowledge returns the failed members that every survivor is bound to learn of, in the order in
// which this process has, and those that a rank of this process has acknowledged.
func (t *Tracker) Knowledge(members ranks.Set) (certain, acknowledged []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.Known().Among(members, 0) {
		if !f.Again && t.isCertain(f) {
			certain = append(certain, f.Rank)
		}
		if !f.Again && t.acknowledged[f.Rank] {
			acknowledged = append(acknowledged, f.Rank)
		}
	}
	return certain, acknowledged
}
