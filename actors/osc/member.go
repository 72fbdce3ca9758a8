package osc

import (
	"maps"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Member is one rank's end of a window: the locks that it holds and waits for. The rank's token guards it.
type Member struct {
	*Window
	rank    int
	tickets map[int]*Ticket // by the rank whose lock they are for; each leads to its siblings
	spare   *Ticket
}

// A Ticket is a member's claim on a lock, from Lock until Unlock.
type Ticket struct {
	claim          // in the lock's queue if that is in this process; otherwise the peer has its own
	locker *locker // then
	owner  int     // of the lock, in the window
	held   bool    // the member has seen it granted, and has not begun to unlock it
	over   bool
	reason leaveReason // unless the member fails

	older, newer *Ticket
}

// Join returns the end of a rank of this process.
func (w *Window) Join(rank int) *Member { return &Member{Window: w, rank: rank} }

// Lock claims that of a rank, and completes req with the answer. Hold or Unlock must follow that.
func (m *Member) Lock(rank int, exclusive bool, req *pml.Request) *Ticket {
	t := m.spare
	if t == nil {
		t = new(Ticket)
	}
	if m.tickets == nil {
		m.tickets = make(map[int]*Ticket)
	}
	world := m.Members.World(m.rank)
	*t = Ticket{owner: rank, older: m.tickets[rank]}
	t.claim = claim{lock: m.Parts[rank].lock, rank: world, exclusive: exclusive, replyTo: replyTo{request: req, host: m.engine.host}}
	if t.older != nil {
		t.older.newer = t
	}
	m.tickets[rank], m.spare = t, nil
	if t.lock != nil {
		t.lock.enter(&t.claim)
	} else {
		t.locker = &m.link(rank).locker
		t.serial = t.locker.claim(&frame{typ: lockFrame, flag: exclusive, rank: rank, window: m.ID, value: uint64(world)}, req)
	}
	return t
}

// Hold records that t has been granted.
func (t *Ticket) Hold() { t.held = true }

// Withdraw completes the request of t with cause, unless it has an answer.
func (t *Ticket) Withdraw(cause error) {
	if t.locker != nil {
		if t.locker.complete(t.serial, cause) {
			t.reason = withdrawn
		}
	} else if t.lock.withdraw(&t.claim) {
		t.request.Complete(cause)
	}
}

// Held returns a ticket by which the member holds the lock of a rank, for the caller alone to Unlock; or nil.
func (m *Member) Held(rank int, exclusive bool) *Ticket {
	for t := m.tickets[rank]; t != nil; t = t.older {
		if t.held && t.exclusive == exclusive {
			t.held = false
			return t
		}
	}
	return nil
}

// Unlock gives up a ticket whose request has completed.
func (m *Member) Unlock(t *Ticket) {
	if t.over {
		return
	}
	t.leave()
	switch {
	case t.newer != nil:
		t.newer.older = t.older
	case t.older != nil:
		m.tickets[t.owner] = t.older
	default:
		delete(m.tickets, t.owner)
	}
	if t.older != nil {
		t.older.newer = t.newer
	}
	m.spare = t
}

func (t *Ticket) leave() {
	t.over = true
	if t.locker != nil {
		t.locker.unlock(t.serial, t.reason)
	} else {
		t.lock.leave(&t.claim, t.reason)
	}
}

func (m *Member) all(yield func(*Ticket) bool) {
	for _, owner := range slices.Sorted(maps.Keys(m.tickets)) {
		for t := m.tickets[owner]; t != nil; t = t.older {
			if !yield(t) {
				return
			}
		}
	}
}

// Interrupt is Withdraw for all the member's tickets.
func (m *Member) Interrupt(cause error) {
	for t := range m.all {
		t.Withdraw(cause)
	}
}

// Leave is Interrupt, and gives up every lock. It returns the lowest rank whose lock was held, or -1.
func (m *Member) Leave(cause error, hasFailed bool) (held int) {
	m.Interrupt(cause)
	held = noRank
	for t := range m.all {
		if t.held && (held == noRank || t.owner < held) {
			held = t.owner
		}
		if hasFailed {
			t.reason = failed
		}
		t.leave()
	}
	m.tickets = nil
	return held
}

// Fail is Leave for a rank whose failure is on record. Nobody gets its own lock any more.
func (m *Member) Fail(cause error) {
	m.served().Parts[m.rank].lock.close(m.Members.World(m.rank))
	m.Leave(cause, true)
}
