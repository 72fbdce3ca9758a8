package progress

import "sync/atomic"

// A Change is the most that has happened in a process since its monitor was reset.
type Change uint32

// The changes, from the least on. Each has the bits of those before it.
const (
	Unchanged Change = 1<<iota - 1
	// Waited says that a call has begun to wait, or has ended in an error such as a timeout.
	Waited
	// Progressed says that a call which waited has succeeded, or that a rank or a process has ended.
	Progressed
)

// changeBy returns the change that the end of a wait is.
func changeBy(success bool) Change {
	if success {
		return Progressed
	}
	return Waited
}

// A Monitor tells a watcher of changes. While the watcher does not reset it, each costs one load.
type Monitor struct {
	change atomic.Uint32
	raised chan struct{}
}

// Change returns what has happened since Reset.
func (m *Monitor) Change() Change { return Change(m.change.Load()) }

// Raised is signalled soon after Change has risen.
func (m *Monitor) Raised() <-chan struct{} { return m.raised }

// Reset forgets every change so far.
func (m *Monitor) Reset() {
	select {
	case <-m.raised:
	default:
	}
	m.change.Store(uint32(Unchanged))
}

// ClearWaited forgets a change that is only Waited, and reports whether there was one.
func (m *Monitor) ClearWaited() bool {
	return m.change.CompareAndSwap(uint32(Waited), uint32(Unchanged))
}

// Record enters a change.
func (m *Monitor) Record(c Change) {
	if m.Change() < c && m.change.Or(uint32(c)) < uint32(c) {
		select {
		case m.raised <- struct{}{}:
		default:
		}
	}
}
