package rdma

import (
	"errors"
	"fmt"
)

// A sender may fill as many of a peer's receive buffers as its window says. Every message but
// a pulse costs a credit, which comes back once its buffer is posted again. The receiver
// posts buffers for each window, so none runs out, and doubles the window of a sender whose
// credits would need a message of their own to come back.
//
// Only a shared queue may have fewer buffers than the windows together, when it is full or
// memory cannot be locked. The senders' devices then wait for one.
const (
	firstWindow = 8
	maxWindow   = 32
	// spareReceives are those of a link beyond its window: for two pulses with credits, and a heartbeat.
	spareReceives = 3
	// MaxLinkReceives is the most receives that one link is given.
	MaxLinkReceives = maxWindow + spareReceives
	// maxWidening bounds what all windows of a module together have beyond their first size.
	maxWidening = 2048
	// sharedFloor is what a shared queue has before there is any link.
	sharedFloor = 16
)

func mostReceives(processes int) int {
	peers := processes - 1
	return sharedFloor + peers*(firstWindow+spareReceives) + min(peers*(maxWindow-firstWindow), maxWidening)
}

// An account is what a connection has and owes of credits.
type account struct {
	credits  int  // for sending
	window   int  // of the peer
	owed     int  // credits to give to the peer
	supplied int  // the receives that were added for the peer
	fixed    bool // its window cannot grow
}

// receives is a module's account of its receive buffers.
type receives struct {
	count    int
	surplus  int // those in the shared queue whose peer has gone
	widening int
}

// addReceives has n more buffers wait for e, which is nil for the floor of the shared queue.
// It reports whether it has, as a failure to post one may come after others were posted.
func (m *Module) addReceives(e *endpoint, n int) (added bool, err error) {
	fresh, err := m.takeReceives(e, n)
	if err != nil {
		return false, err
	}
	for _, b := range fresh {
		err = errors.Join(err, m.expect(b))
	}
	return true, err
}

// takeReceives returns the buffers that have yet to be posted.
func (m *Module) takeReceives(e *endpoint, n int) ([]*buffer, error) {
	m.buffers.growing.Lock()
	defer m.buffers.growing.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	r := &m.receives
	reused := min(n, r.surplus)
	if r.count+n-reused > m.described.Receives {
		return nil, fmt.Errorf("the port's %d receives are all taken by other peers", m.described.Receives)
	}
	r.surplus -= reused
	if err := m.reserve(n - reused); err != nil {
		r.surplus += reused
		return nil, err
	}
	r.count += n - reused
	fresh := make([]*buffer, n-reused)
	for i := range fresh {
		fresh[i] = m.buffers.take()
		fresh[i].receiving = true
		if !m.described.SharedQueue {
			fresh[i].endpoint = e
		}
	}
	if e != nil {
		e.supplied += n
	}
	return fresh, nil
}

// expect posts a buffer for receiving.
func (m *Module) expect(b *buffer) error {
	if b.endpoint != nil {
		return b.endpoint.link.Receive(b.id, b.Span)
	}
	return m.port.Receive(b.id, b.Span)
}

// openWindow backs the credits that the peer starts with.
func (e *endpoint) openWindow() error {
	added, err := e.module.addReceives(e, firstWindow+spareReceives)
	if !added && e.module.described.SharedQueue {
		return nil
	}
	return err
}

// wantsWidening reports whether the message that has just come makes a pulse due. The caller holds mu.
func (e *endpoint) wantsWidening() bool {
	return e.owed+1 >= e.window/2 && e.window < maxWindow && !e.fixed && e.module.receives.widening+e.window <= maxWidening
}

// widen doubles the peer's window, if there are buffers for that. The caller holds draining.
func (e *endpoint) widen() error {
	m := e.module
	added, err := m.addReceives(e, e.window)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !added {
		e.fixed = true
		return nil
	}
	m.receives.widening += e.window
	e.owed += e.window
	e.window *= 2
	return err
}

// closeWindow leaves the receives of a stopped endpoint to others. The caller holds draining and mu.
func (e *endpoint) closeWindow() {
	r := &e.module.receives
	r.widening -= e.window - firstWindow
	if e.module.described.SharedQueue {
		r.surplus += e.supplied
	}
}

// retireReceive takes back a buffer whose receive has completed, unless it is to be
// posted again, and reports whether it has. The caller holds mu.
func (m *Module) retireReceive(b *buffer) bool {
	switch {
	case b.endpoint != nil && b.endpoint.err != nil:
	case m.receives.surplus > 0:
		m.receives.surplus--
	default:
		return false
	}
	m.receives.count--
	m.buffers.reserved--
	m.buffers.put(b)
	return true
}
