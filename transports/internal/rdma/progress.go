package rdma

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
)

const (
	// checkInterval is how often the background goroutine checks that ranks still poll.
	checkInterval = time.Millisecond
	// yieldEvery is how many polls in vain pass between two yields. Go's monitor takes the processor from a
	// goroutine that it finds in C after 10 ms without one, and then interrupts every 20 µs for a while.
	yieldEvery = 1024
)

// progress is the state of whoever takes a module's completions.
type progress struct {
	polled    atomic.Bool // since the background goroutine last looked
	idlePolls atomic.Uint32
	watchers  atomic.Int64
	watched   chan struct{} // ends the background goroutine's sleep
	anyBusy   atomic.Bool   // some request waits to be posted again; stored under the module's mu

	// Whoever holds draining takes completions and calls the inboxes. It comes
	// before the module's other locks.
	draining sync.Mutex
	batch    [16]Completion
	halted   atomic.Bool // the port is broken or gone; stored under draining
}

// Poll implements transports.Poller.
func (m *Module) Poll() bool {
	if !m.polled.Load() {
		m.polled.Store(true)
	}
	busy := m.tryDrain()
	if busy && m.watchers.Load() == 0 {
		m.port.Wake()
	} else if !busy && m.idlePolls.Add(1)%yieldEvery == 0 {
		runtime.Gosched()
	}
	return busy
}

var _ extension.AssistedPoller = (*Module)(nil)

// Assist implements extension.AssistedPoller.
func (m *Module) Assist() { m.tryDrain() }

func (m *Module) tryDrain() bool {
	if !m.draining.TryLock() {
		return false
	}
	defer m.draining.Unlock()
	return m.drain()
}

// Watch implements transports.Poller.
func (m *Module) Watch() {
	if m.watchers.Add(1) == 1 {
		select {
		case m.watched <- struct{}{}:
		default:
		}
	}
}

// Unwatch implements transports.Poller.
func (m *Module) Unwatch() { m.watchers.Add(-1) }

// drain acts on a batch of completions, and reports whether there was any. The
// caller holds draining.
func (m *Module) drain() bool {
	if m.halted.Load() {
		return false
	}
	n, err := m.port.Poll(m.batch[:])
	if err != nil {
		m.halted.Store(true)
		m.Fail(err)
	}
	for i := range n {
		m.complete(&m.batch[i])
	}
	if m.anyBusy.Load() {
		m.mu.Lock()
		m.reissue()
		m.unlock()
	}
	return n > 0
}

// sweep is a Poll that waits for its turn, as whoever has that may have looked at the port too early.
func (m *Module) sweep() bool {
	m.draining.Lock()
	defer m.draining.Unlock()
	return m.drain()
}

// background makes the progress that no rank does. While ranks poll it leaves the
// port unarmed, which spares them interrupts, and looks after every checkInterval.
// Otherwise it sleeps until there is a completion.
func (m *Module) background() {
	timer := time.NewTimer(checkInterval)
	defer timer.Stop()
	for !m.halted.Load() {
		if m.catchUp() && m.watchers.Load() == 0 {
			timer.Reset(checkInterval)
			select {
			case <-timer.C:
			case <-m.watched:
			}
		} else if err := m.sleep(); err != nil {
			m.Fail(err) // after Close, which is the usual reason, this does nothing
			return
		}
	}
}

// catchUp takes the completions that have gathered, and reports whether anyone else is polling or has
// since the last call. It gives way to them at once. A provider on sockets moves the bytes within
// a poll, and a rank that found the port taken would spin on the core that those need.
func (m *Module) catchUp() (polled bool) {
	polled = m.polled.Swap(false)
	for !m.polled.Load() && m.draining.TryLock() {
		busy := m.drain()
		m.draining.Unlock()
		if !busy {
			return polled
		}
	}
	return true
}

// sleep returns when there may be a completion. One that came before the port
// was armed raises no event, hence the sweep.
func (m *Module) sleep() error {
	err := m.port.Arm()
	if err != nil || m.sweep() {
		return err
	}
	return m.port.Await()
}

// halt returns once nobody uses the port for progress any more.
func (m *Module) halt() {
	m.draining.Lock()
	m.halted.Store(true)
	m.draining.Unlock()
	m.sends.retry.Stop()
	m.port.Interrupt()
	m.server.Wait()
}
