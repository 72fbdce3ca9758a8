package actors

import "sync/atomic"

// A Change is the most that has happened in a process since its monitor was reset.
type Change uint32

// The changes, from the least on.
const (
	Unchanged Change = iota
	// Stirred says that a call has begun to wait, or has ended in an error such as a timeout.
	Stirred
	// Moved says that a call which waited has succeeded, or that a rank or a process has ended.
	Moved
)

// changeBy returns the change that the end of a wait is.
func changeBy(success bool) Change {
	if success {
		return Moved
	}
	return Stirred
}

// A Monitor tells a watcher of changes. While the watcher does not reset it, each costs one load.
type Monitor struct {
	change atomic.Uint32
	raised chan struct{}
}

// init leaves the monitor silent until its first Reset.
func (m *Monitor) init() {
	m.change.Store(uint32(Moved))
	m.raised = make(chan struct{}, 1)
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

// ClearStir forgets a change that is only Stirred, and reports whether there was one.
func (m *Monitor) ClearStir() bool {
	return m.change.CompareAndSwap(uint32(Stirred), uint32(Unchanged))
}

func (m *Monitor) note(c Change) {
	if m.Change() < c {
		m.raise(c)
	}
}

func (m *Monitor) raise(c Change) {
	for old := m.change.Load(); old < uint32(c); old = m.change.Load() {
		if m.change.CompareAndSwap(old, uint32(c)) {
			select {
			case m.raised <- struct{}{}:
			default:
			}
		}
	}
}
