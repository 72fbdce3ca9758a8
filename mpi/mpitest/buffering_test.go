package mpitest_test

import (
	"testing"

	"github.com/mpigo/mpigo/mpi"
)

// shift has every rank send to the one so far ahead, and then receive. In the corrected form rank 0 receives first.
func shift(distance int) func(rank, mode, bool) {
	return func(r rank, m mode, fixed bool) {
		dest, source := (r.Rank()+distance)%r.Size(), (r.Rank()+r.Size()-distance)%r.Size()
		if fixed && r.Rank() == 0 {
			m.recv(r, source, 0)
			m.send(r, dest, 0)
			return
		}
		m.send(r, dest, 0)
		m.recv(r, source, 0)
	}
}

func TestHeadToHeadSends(t *testing.T) { exposeIn(t, standardModes, 2, deadlock, shift(1)) }
func TestCycleOfSends(t *testing.T)    { exposeIn(t, standardModes, 4, deadlock, shift(1)) }

func TestLongCycleOfSends(t *testing.T) { exposeIn(t, standardModes[:1], 12, deadlock, shift(5)) }

func TestSendToOneself(t *testing.T) {
	exposeIn(t, standardModes, 2, deadlock, func(r rank, m mode, fixed bool) {
		either(fixed, bsend, m.send)(r, r.Rank(), 0)
		m.recv(r, r.Rank(), 0)
	})
}

func TestWaitForASendBeforeReceiving(t *testing.T) {
	expose(t, "Isend", 2, deadlock, func(r rank, fixed bool) {
		req := mpi.Isend(r.Comm, r.message(), 1-r.Rank(), 0)
		if fixed {
			defer r.wait(req)
		} else {
			r.wait(req)
		}
		recv(r, 1-r.Rank(), 0)
	})
}

func TestTagsReceivedOutOfOrder(t *testing.T) {
	exposeIn(t, standardModes, 2, deadlock, func(r rank, m mode, fixed bool) {
		for tag := range 2 {
			if r.Rank() == 0 {
				m.send(r, 1, tag)
			} else {
				m.recv(r, 0, either(fixed, tag, 1-tag))
			}
		}
	})
}

func TestCommunicatorsReadOutOfOrder(t *testing.T) {
	exposeIn(t, standardModes[:4], 2, deadlock, func(r rank, m mode, fixed bool) {
		both := []rank{r, r.dup()}
		for i := range both {
			if r.Rank() == 0 {
				m.send(both[i], 1, 0)
			} else {
				m.recv(both[either(fixed, i, 1-i)], 0, 0)
			}
		}
	})
}

// Rank 2 waits for what rank 1 passes on, which rank 0 sends only after its message to rank 2.
func TestSendThatHoldsUpARelay(t *testing.T) {
	exposeIn(t, standardModes[:4], 3, deadlock, func(r rank, m mode, fixed bool) {
		switch r.Rank() {
		case 0:
			m.send(r, either(fixed, 1, 2), 0)
			m.send(r, either(fixed, 2, 1), 0)
		case 1:
			m.recv(r, 0, 0)
			m.send(r, 2, 0)
		case 2:
			m.recv(r, 1, 0)
			m.recv(r, 0, 0)
		}
	})
}

func TestSendBeforeACollectiveThatIsReceivedAfterIt(t *testing.T) {
	for name, collective := range collectives {
		expose(t, name, 2, deadlock, func(r rank, fixed bool) {
			if r.Rank() == 0 {
				either(fixed, bsend, send)(r, 1, 0)
			}
			if r.must(collective(r.Comm)); r.Rank() == 1 {
				recv(r, 0, 0)
			}
		})
	}
}

// The root takes it that it can leave a collective which the other rank has not entered.
func TestCollectiveThatIsTakenNotToWait(t *testing.T) {
	for _, name := range []string{"Bcast", "Scatter", "Scan"} {
		expose(t, name, 2, deadlock, func(r rank, fixed bool) {
			if r.Rank() == 1 && !fixed {
				recv(r, 0, 0)
			}
			if r.must(collectives[name](r.Comm)); r.Rank() == 0 {
				send(r, 1, 0)
			} else if fixed {
				recv(r, 0, 0)
			}
		})
	}
}

// Here it is buffering that does the harm: only if rank 1's first send returns early can rank 2's message come first.
func TestDeadlockThatNeedsBuffering(t *testing.T) {
	exposeIn(t, standardModes[:4], 3, deadlock, func(r rank, m mode, fixed bool) {
		switch r.Rank() {
		case 0:
			m.recv(r, mpi.AnySource, 0)
			m.recv(r, 2, 0)
		case 1:
			either(fixed, ssend, m.send)(r, 0, 0)
			m.send(r, 2, 0)
		case 2:
			m.recv(r, 1, 0)
			m.send(r, 0, 0)
		}
	})
}
