package osc

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
)

// A lock is that of one rank's part. It is in that rank's process, and grants claims in the order in
// which they have come: one that is exclusive, or a run of those that are not.
type lock struct {
	mu          sync.Mutex
	first, last *claim // the holders, and then those who wait
	waiting     *claim // the first of those
	owner       int    // the rank of the world whose part it is, once that has failed; else noRank

	// After a rank has failed while it held the lock exclusively, each other is refused once.
	abandonedBy int
	refused     map[int]bool
}

const noRank = -1

func newLock() *lock { return &lock{owner: noRank, abandonedBy: noRank} }

// A claim is a place in a lock's queue. The lock's mu guards its state and its neighbours.
type claim struct {
	lock      *lock
	rank      int // the claimant's in the world
	exclusive bool
	replyTo

	state          claimState
	previous, next *claim
	refusal        map[int]bool // the lock's refused, if it is to be entered there
}

type claimState uint8

const (
	fresh claimState = iota
	waiting
	holding
	left
)

// A leaveReason is why a claim leaves.
type leaveReason uint8

const (
	unlocked  leaveReason = iota
	withdrawn             // its claimant has stopped waiting, and so has not seen the answer
	failed                // its claimant has
)

// A replyTo is where the answer to a claim goes: to a request of this process, or over a link.
type replyTo struct {
	request *pml.Request
	host    Host

	target *target
	serial uint64
}

// A verdict is the answer to a claim. It is granted unless a rank of the world has failed.
type verdict struct {
	failed    int
	abandoned bool // that rank held the lock, and is not its owner
}

func (v verdict) err() error {
	if v.failed == noRank {
		return nil
	}
	err := (&pml.Failure{Rank: v.failed}).Err()
	if v.abandoned {
		return fmt.Errorf("%w held the lock, and may have left the data half written; the next attempt gets the lock", err)
	}
	return err
}

// tell gives a verdict. The claimant must not see an error before it can acknowledge the failure.
func (a replyTo) tell(v verdict) {
	switch {
	case a.target != nil:
		a.target.answer(&frame{typ: lockedFrame, serial: a.serial, value: uint64(v.failed + 1), flag: v.abandoned}, nil)
	case v.failed == noRank:
		a.request.Complete(nil)
	default:
		a.host.AfterFailure(v.failed, func() { a.request.Complete(v.err()) })
	}
}

// enter queues a claim, unless it has left already.
func (l *lock) enter(c *claim) {
	l.mu.Lock()
	if c.state == fresh {
		c.state, c.previous, c.next = waiting, l.last, nil
		if l.last == nil {
			l.first = c
		} else {
			l.last.next = c
		}
		l.last = c
		if l.waiting == nil {
			l.waiting = c
		}
	}
	l.grantAndUnlock()
}

// leave takes a claim out, whatever its state.
func (l *lock) leave(c *claim, reason leaveReason) {
	l.mu.Lock()
	if c.refusal != nil && reason == unlocked {
		c.refusal[c.rank] = true
	}
	if reason == failed && c.state == holding && c.exclusive {
		l.abandonedBy, l.refused = c.rank, make(map[int]bool)
	}
	l.remove(c)
	l.grantAndUnlock()
}

// withdraw is leave, but only for a claim that waits.
func (l *lock) withdraw(c *claim) bool {
	l.mu.Lock()
	waited := c.state == waiting
	if waited {
		l.remove(c)
	}
	l.grantAndUnlock()
	return waited
}

// close refuses all claims that wait and all later ones, because the owner has failed.
func (l *lock) close(owner int) {
	l.mu.Lock()
	l.owner = owner
	l.grantAndUnlock()
}

// remove is called with mu.
func (l *lock) remove(c *claim) {
	queued := c.state == waiting || c.state == holding
	c.state = left
	if !queued {
		return
	}
	if c.previous == nil {
		l.first = c.next
	} else {
		c.previous.next = c.next
	}
	if c.next == nil {
		l.last = c.previous
	} else {
		c.next.previous = c.previous
	}
	if l.waiting == c {
		l.waiting = c.next
	}
	c.previous, c.next = nil, nil
}

// grantAndUnlock answers the claims whose turn it is. It tells them without mu, as that may lose a link.
func (l *lock) grantAndUnlock() {
	type answer struct {
		replyTo
		verdict
	}
	answers := make([]answer, 0, 2)
	for c := l.waiting; c != nil; c = l.waiting {
		v := verdict{failed: l.owner}
		if v.failed == noRank && c != l.first && (c.exclusive || l.first.exclusive) {
			break
		}
		if v.failed == noRank && l.abandonedBy != noRank && !l.refused[c.rank] {
			v, c.refusal = verdict{l.abandonedBy, true}, l.refused
		}
		answers = append(answers, answer{c.replyTo, v})
		c.state, l.waiting = holding, c.next
		if v.failed != noRank {
			l.remove(c)
		}
	}
	l.mu.Unlock()
	for _, a := range answers {
		a.tell(a.verdict)
	}
}

// A HeldLock is one that some claim waits for.
type HeldLock struct {
	Window    pml.Context
	Owner     int   // of the part, in the world
	Holders   []int // in the world, rising
	Exclusive bool
}

// HeldLocks returns those of this process.
func (e *Engine) HeldLocks() (held []HeldLock) {
	for _, w := range e.list() {
		for rank, part := range w.Parts {
			if holders, exclusive := part.lock.holders(); holders != nil {
				held = append(held, HeldLock{w.ID, w.Members.World(rank), holders, exclusive})
			}
		}
	}
	return held
}

// holders returns nil if l is, or no claim waits.
func (l *lock) holders() (ranks []int, exclusive bool) {
	if l == nil {
		return nil, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := l.first; l.waiting != nil && c != l.waiting; c = c.next {
		ranks, exclusive = append(ranks, c.rank), c.exclusive
	}
	slices.Sort(ranks)
	return slices.Compact(ranks), exclusive
}
