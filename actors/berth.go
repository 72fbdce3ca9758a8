package actors

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
)

// A berth is where one call of a rank is parked. A rank's berths are how others
// find its parked calls, at the price of one atomic operation to enter and one to
// leave.
//
// Only the occupant makes a berth vacant. Anyone may wake it for no reason, and
// an inquiry may set summoned, which the occupant clears by testifying or by
// leaving, and then tells the inquiry, once.
type berth struct {
	state   atomic.Uint32
	waiter  *pml.Waiter
	outcome chan error  // of a visit, and at most one errPoked
	poked   atomic.Bool // that is in the channel
}

// The states of a berth.
const (
	vacant uint32 = iota
	sleeping
	visiting
	summoned uint32 = 4 // a flag
)

var errPoked = errors.New("poked")

// wake has the occupant look around.
func (b *berth) wake(state uint32) {
	if state&^summoned == sleeping {
		b.waiter.Wake()
	} else if b.poked.CompareAndSwap(false, true) {
		b.outcome <- errPoked
	}
}

// berths are those of one rank, which seldom needs more than the first.
type berths struct {
	first atomic.Pointer[berth]

	mu           sync.Mutex
	others, idle []*berth
}

// park takes a berth.
func (r *Rank) park(state uint32) *berth {
	b := r.berths.first.Load()
	if b == nil || !b.state.CompareAndSwap(vacant, state) {
		b = r.berths.another(state)
	}
	r.job.monitor.note(Stirred)
	return b
}

func (bs *berths) another(state uint32) (b *berth) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if last := len(bs.idle) - 1; last >= 0 {
		b, bs.idle = bs.idle[last], bs.idle[:last]
		b.state.Store(state)
		return b
	}
	b = &berth{waiter: pml.NewWaiter(), outcome: make(chan error, 2)}
	if b.state.Store(state); !bs.first.CompareAndSwap(nil, b) {
		bs.others = append(bs.others, b)
	}
	return b
}

// leave gives up the berth of a call that has brought about a change.
func (r *Rank) leave(b *berth, change Change) {
	r.job.monitor.note(change)
	if b.state.Swap(vacant)&summoned != 0 {
		r.job.inquiry.pending.Done()
	}
	if bs := &r.berths; b != bs.first.Load() {
		bs.mu.Lock()
		bs.idle = append(bs.idle, b)
		bs.mu.Unlock()
	}
}

// occupied yields the berths that are not vacant, with their states.
func (bs *berths) occupied() iter.Seq2[*berth, uint32] {
	return func(yield func(*berth, uint32) bool) {
		more := func(b *berth) bool {
			state := b.state.Load()
			return state == vacant || yield(b, state)
		}
		if first := bs.first.Load(); first == nil || !more(first) {
			return
		}
		bs.mu.Lock()
		others := bs.others // it only grows
		bs.mu.Unlock()
		for _, b := range others {
			if !more(b) {
				return
			}
		}
	}
}

// wakeVisitors wakes the calls that visit a meeting, and reports whether there are any.
func (bs *berths) wakeVisitors() (found bool) {
	for b, state := range bs.occupied() {
		if state&^summoned == visiting {
			b.wake(state)
			found = true
		}
	}
	return found
}
