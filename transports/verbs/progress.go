//go:build verbs && linux && cgo

package verbs

import (
	"time"

	"github.com/mpigo/mpigo/internal/extension"
)

// checkInterval is how often the background goroutine checks that ranks still poll.
const checkInterval = time.Millisecond

// Poll implements transports.Poller.
func (m *module) Poll() bool {
	if !m.polled.Load() {
		m.polled.Store(true)
	}
	return m.tryDrain()
}

var _ extension.AssistedPoller = (*module)(nil)

// Assist implements extension.AssistedPoller.
func (m *module) Assist() { m.tryDrain() }

func (m *module) tryDrain() bool {
	if !m.draining.TryLock() {
		return false
	}
	defer m.draining.Unlock()
	return m.drain()
}

// Watch implements transports.Poller.
func (m *module) Watch() {
	if m.watchers.Add(1) == 1 {
		select {
		case m.watched <- struct{}{}:
		default:
		}
	}
}

// Unwatch implements transports.Poller.
func (m *module) Unwatch() { m.watchers.Add(-1) }

// drain acts on a batch of completions, and reports whether there was any. The
// caller holds draining.
func (m *module) drain() bool {
	if m.halted.Load() {
		return false
	}
	batch, err := m.cq.Poll(m.batch[:])
	if err != nil {
		m.halted.Store(true)
		m.fail(err)
	}
	for i := range batch {
		if err := m.complete(&batch[i]); err != nil {
			m.fail(err)
		}
	}
	return len(batch) > 0
}

// sweep is the background goroutine's Poll. It waits for its turn, as a rank may
// have looked at the queue just before it was armed.
func (m *module) sweep() bool {
	m.draining.Lock()
	defer m.draining.Unlock()
	return m.drain()
}

// background makes the progress that no rank does. While ranks poll it leaves the
// completion queue unarmed, which spares them interrupts, and looks after every
// checkInterval. Otherwise it sleeps on the completion channel.
func (m *module) background() {
	timer := time.NewTimer(checkInterval)
	defer timer.Stop()
	for !m.halted.Load() {
		switch {
		case m.sweep():
		case m.polled.Swap(false) && m.watchers.Load() == 0:
			timer.Reset(checkInterval)
			select {
			case <-timer.C:
			case <-m.watched:
			}
		default:
			if err := m.sleep(); err != nil {
				m.fail(err) // after Close, which is the usual reason, this does nothing
				return
			}
		}
	}
}

// sleep returns when there may be a completion. One that came before the queue
// was armed raises no event, hence the sweep.
func (m *module) sleep() error {
	err := m.cq.Arm()
	if err != nil || m.sweep() {
		return err
	}
	return m.cq.Await()
}

// awaitFaults gives up the peers that an asynchronous event concerns.
func (m *module) awaitFaults() {
	for {
		fault, err := m.device.AwaitFault()
		if err != nil {
			m.fail(err)
			return
		}
		m.mu.Lock()
		e := m.byQP[fault.QP]
		m.mu.Unlock()
		if e != nil {
			_ = e.fail(fault.Err)
		} else {
			m.fail(fault.Err)
		}
	}
}
