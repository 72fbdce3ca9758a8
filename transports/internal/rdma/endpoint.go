package rdma

import (
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

// An endpoint leads to one module of a peer.
type endpoint struct {
	module  *Module
	process int
	card    card // the peer's

	// These are guarded by the module's mu.
	err         error // why it has stopped
	used        bool  // by the runtime at either end, which therefore must hear of a loss
	reported    bool  // it has
	*connection       // nil until it is probed or used
}

// A connection is the state of an endpoint that has started.
type connection struct {
	peer        Peer
	inbox       transports.Inbox
	greetings   chan greeting // from the peer
	greetingOut chan struct{} // full while the one of this end is under way
	probed      chan struct{} // closed when the peer's probe has come
	stopped     chan struct{} // closed when err is set
	ended       chan struct{} // closed when run returns

	// These belong to run, which sets link before it posts anything. The link stays until
	// the module closes, even if it breaks, so that it can hand back the buffers that it holds.
	link     Link
	own      greeting
	obstacle error // why the link was last busy while it connected

	// These are guarded by the module's mu.
	proven    bool // a greeting of the peer has come
	connected bool // the peer is ready to receive
	broken    bool // run has broken the link
	probing   bool // this end has sent its probe
	detector  liveness.Detector
	account
	sendQueue
	streams
	transfers

	// This belongs to whoever holds the module's draining.
	placements [streamLanes]placement
}

// start has the endpoint connect, unless it has stopped. The caller holds mu.
func (e *endpoint) start() error {
	if e.err == nil && e.connection == nil {
		e.connection = &connection{
			peer:      Peer{Address: e.card.address, Lower: e.process < e.module.config.Process, endpoint: e},
			greetings: make(chan greeting, 4), greetingOut: make(chan struct{}, 1),
			probed: make(chan struct{}), stopped: make(chan struct{}), ended: make(chan struct{}),
			account: account{credits: firstWindow, window: firstWindow},
		}
		e.module.users.Go(e.run)
	}
	return e.err
}

// lockForUse takes mu for a call of the runtime, unless the endpoint has stopped.
func (e *endpoint) lockForUse() error {
	e.module.mu.Lock()
	e.used = true
	err := e.start()
	if err != nil {
		e.unlockAndReport()
	}
	return err
}

// unlockAndReport releases mu, and tells the runtime of the loss of a stopped endpoint if that is due.
// It hears nothing of one that was only probed, which the peer may well have released.
func (e *endpoint) unlockAndReport() {
	m := e.module
	due := e.used && !e.reported && !m.closed && !errors.Is(e.err, errReleased) && (e.connection == nil || e.broken)
	if !due {
		m.mu.Unlock()
		return
	}
	e.reported = true
	m.users.Add(1)
	defer m.users.Done()
	m.mu.Unlock()
	m.config.Sink.From(e.process).Lost(e.err)
}

// stop gives the peer up, and leaves the rest to run. The caller holds mu.
func (e *endpoint) stop(cause error) {
	if e.err != nil {
		return
	}
	e.err = fmt.Errorf("%s %v: %w", e.module.transport, e.module.port, cause)
	if e.connection != nil {
		close(e.stopped)
	}
}

// fail is stop for a caller that does not hold mu. It returns the first cause.
func (e *endpoint) fail(cause error) error {
	e.module.mu.Lock()
	defer e.module.mu.Unlock()
	e.stop(cause)
	return e.err
}

var _ extension.AbandoningEndpoint = (*endpoint)(nil)

// Abandon implements extension.AbandoningEndpoint.
func (e *endpoint) Abandon(cause error) { _ = e.fail(fmt.Errorf("%w: %w", ErrDisconnected, cause)) }

// run is the life of a connection.
func (e *endpoint) run() {
	defer close(e.ended)
	m := e.module
	e.inbox = m.config.Sink.From(e.process)
	err := e.connect()
	if err == nil {
		err = e.watch()
	}
	err = e.fail(err)
	if e.link != nil {
		e.leave(err)
		e.link.Break()
	}
	m.mu.Lock()
	e.broken = true
	e.unlockAndReport()

	e.abandonStreams(err)
	m.draining.Lock()
	defer m.draining.Unlock()
	e.abandonTransfers(err)
	e.abandonPlacements(err)
	m.mu.Lock()
	defer m.mu.Unlock()
	e.closeWindow()
}

var (
	// errStopped ends a wait of run. The cause is in the endpoint.
	errStopped = errors.New("stopped")
	errSilent  = errors.New("the peer is silent")
)

func (e *endpoint) beat() time.Duration { return e.module.config.Timeout / liveness.Ticks }

// watch exchanges heartbeats. They draw an error from the device if the peer is
// dead, but a device answers for a process that is frozen, hence the detector.
func (e *endpoint) watch() error {
	m := e.module
	ticker := time.NewTicker(e.beat())
	defer ticker.Stop()
	for {
		select {
		case <-e.stopped:
			return errStopped
		case theirs := <-e.greetings:
			if err := e.hear(theirs); err != nil {
				return err
			}
		case <-ticker.C:
			m.mu.Lock()
			silent := e.detector.Tick(false)
			e.heartbeat = true
			e.flush()
			starved := e.starved
			m.unlock()
			if silent {
				return fmt.Errorf("%w, and the timeout is %v", errSilent, m.config.Timeout)
			}
			if starved { // perhaps by peers that have stalled, which must not silence this one
				_ = m.addSends(MaxLinkRequests) // if there is no memory, it goes on waiting for its turn
			}
		}
	}
}
