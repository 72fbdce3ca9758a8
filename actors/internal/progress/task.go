package progress

import (
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Task is a non-blocking collective. It has no goroutine: whoever resumes it runs its steps.
//
// Most are waited for soon, and then the waiting call does that. So a task that must wait is
// at first only suspended, which costs its peers nothing. It is armed when its rank
// waits for something else, or after armDelay. From then on the completion of its
// requests starts a goroutine that resumes it.
type Task struct {
	rank       *Rank
	advance    func()
	state      taskState
	pending    []*pml.Request // that its next step waits for, unless it is running
	observer   pml.Observer
	background bool // it is running on a goroutine of its own
	run        func()

	prev, next *Task

	// The lock of the rank's readyQueue guards these.
	ready     bool
	nextReady *Task
}

type taskState uint8

const (
	running taskState = iota // or unused
	suspended
	armed
)

// maxUnarmed is the largest message for which a task is not armed at once. A longer one
// takes enough time to overlap it with computing.
const maxUnarmed = 16 << 10

// tasks are those of one rank.
type tasks struct {
	first     *Task // of those that have not ended
	suspended int32
	listed    bool       // the rank is in the scheduler's armTimer
	ended     *WaitGroup // if not nil, done when the last task has
	ready     readyQueue
}

// A readyQueue holds the armed tasks that have been woken. Only the first has a goroutine, which starts
// that of the next once it has the token. So thousands that are woken at once do not each hold a
// goroutine that waits for it.
type readyQueue struct {
	mu   sync.Mutex
	last *Task // nil if it is empty
}

// push reports whether t has become the first.
func (q *readyQueue) push(t *Task) (first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.ready {
		return false
	}
	first = q.last == nil
	if !first {
		q.last.nextReady = t
	}
	t.ready, q.last = true, t
	return first
}

// pop removes the first, and returns its successor or nil.
func (q *readyQueue) pop(first *Task) (next *Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	next, first.nextReady, first.ready = first.nextReady, nil, false
	if next == nil {
		q.last = nil
	}
	return next
}

// NewTask returns a task that the rank may use for one collective after another. Advance runs its
// steps, without the token, until one would wait, and ends with the task's Suspend or End.
func (r *Rank) NewTask(advance func()) *Task {
	t := &Task{rank: r, advance: advance}
	t.run = t.resumeInBackground
	t.observer.Init(t.wake)
	return t
}

func (ts *tasks) pushFront(t *Task) {
	t.next, ts.first = ts.first, t
	if t.next != nil {
		t.next.prev = t
	}
}

func (ts *tasks) remove(t *Task) {
	if t.prev == nil {
		ts.first = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next != nil {
		t.next.prev = t.prev
	}
	t.prev, t.next = nil, nil
}

// Begin has the caller run an unused task.
func (t *Task) Begin() { t.rank.tasks.pushFront(t) }

// End ends a task that the caller is running.
func (t *Task) End() {
	ts := &t.rank.tasks
	ts.remove(t)
	t.background = false
	if ts.first == nil && ts.ended != nil {
		ts.ended.Done()
		ts.ended = nil
	}
}

// Suspend leaves a task that the caller is running until all of pending are done.
func (t *Task) Suspend(pending []*pml.Request) {
	r, wasInBackground := t.rank, t.background
	t.pending, t.state, t.background = pending, suspended, false
	r.tasks.suspended++
	if t.prev != nil { // at the front, ArmTasks finds it without a search
		r.tasks.remove(t)
		r.tasks.pushFront(t)
	}
	switch {
	case wasInBackground || r.tasks.ended != nil || r.IsParked() || !r.box.Polled() || pending[0].Room() > maxUnarmed:
		t.arm()
	case !r.tasks.listed:
		r.tasks.listed = true
		r.armTimer.add(r)
	}
}

// Resume reports whether the caller is now running the task, which nobody else was.
func (t *Task) Resume() bool {
	switch t.state {
	case running:
		return false
	case suspended:
		t.rank.tasks.suspended--
	case armed:
		t.observer.Forget(t.pending)
		t.rank.unwatch()
	}
	t.pending, t.state = nil, running
	return true
}

// canAdvance reports whether a task that is not running has a step to take.
func (t *Task) canAdvance() bool { return t.state != running && pml.Suffice(t.pending, len(t.pending)) }

func (t *Task) arm() {
	r := t.rank
	t.state = armed
	r.tasks.suspended--
	r.watch()
	if !t.observer.Watch(t.pending, len(t.pending)) {
		t.wake()
	}
}

// wake has a goroutine resume the task. It needs no token.
func (t *Task) wake() {
	if t.rank.tasks.ready.push(t) {
		t.rank.Go(t.run)
	}
}

// resumeInBackground is a goroutine. It may come late, when another has resumed the task or
// it is in use for a later collective, and then does no harm.
func (t *Task) resumeInBackground() {
	r := t.rank
	pprof.SetGoroutineLabels(r.labels)
	r.box.Lock()
	if next := r.tasks.ready.pop(t); next != nil {
		r.Go(next.run)
	}
	change := changeBy(slices.ContainsFunc(t.pending, succeeded))
	resumed := t.Resume()
	if resumed {
		t.background = true
		r.Monitor.Record(change)
	}
	r.box.Unlock()
	if resumed {
		t.advance()
	}
}

// Background is the outermost function of such a goroutine.
var Background = (*Task).resumeInBackground

// ArmTasks has the suspended tasks advance by themselves, for a rank that turns to something else.
func (r *Rank) ArmTasks() {
	for t := r.tasks.first; r.tasks.suspended > 0; t = t.next {
		if t.state == suspended {
			t.arm()
		}
	}
}

// AwaitTasks returns once the rank has no task left. No new one may start.
func (r *Rank) AwaitTasks() {
	if r.tasks.first == nil {
		return
	}
	ended := r.NewWaitGroup()
	ended.Add()
	r.tasks.ended = ended
	r.ArmTasks()
	r.box.Unlock()
	ended.Wait()
	r.box.Lock()
}

// armDelay is how long a task may stay suspended.
const armDelay = 200 * time.Microsecond

// An armTimer lists the ranks that may have a suspended task, and arms those after armDelay.
type armTimer struct {
	mu    sync.Mutex
	ranks []*Rank
	timer *time.Timer
}

func (a *armTimer) add(r *Rank) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ranks = append(a.ranks, r)
	if a.timer == nil {
		a.timer = time.AfterFunc(armDelay, a.arm)
	} else if len(a.ranks) == 1 {
		a.timer.Reset(armDelay)
	}
}

// arm takes no token while it holds mu, as add is called with one.
func (a *armTimer) arm() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(a.ranks) > 0 {
		r := a.ranks[len(a.ranks)-1]
		a.ranks = a.ranks[:len(a.ranks)-1]
		a.mu.Unlock()
		r.box.Lock()
		r.tasks.listed = false
		r.ArmTasks()
		r.box.Unlock()
		a.mu.Lock()
	}
}

func (a *armTimer) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.timer != nil {
		a.timer.Stop()
	}
}
