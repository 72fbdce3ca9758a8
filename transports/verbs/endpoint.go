//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// An endpoint leads to one module of a peer.
type endpoint struct {
	module  *module
	process int
	peer    card

	// These are guarded by the module's mu.
	err         error // why it has stopped
	*connection       // nil until the first use by either side
}

// A connection is the state of an endpoint that is in use.
type connection struct {
	inbox     transports.Inbox
	greetings chan greeting // from the peer
	stopped   chan struct{} // closed when err is set
	ended     chan struct{} // closed when run returns

	// These belong to run, which sets qp before connected. The queue pair stays
	// until the module closes, even if it breaks. So it hands back each buffer that
	// it has taken from the shared queue, and its number is never another's.
	qp      *ibv.RC
	address *ibv.Address
	own     greeting

	// These are guarded by the module's mu.
	connected bool // the peer is ready to receive
	detector  liveness.Detector
	sendQueue
	streams
	transfers

	// This belongs to whoever holds the module's draining.
	placements [streamLanes]*placement
}

// start puts the endpoint to use, unless it has stopped. The caller holds mu.
func (e *endpoint) start() error {
	if e.err == nil && e.connection == nil {
		e.connection = &connection{
			greetings: make(chan greeting, 4), stopped: make(chan struct{}), ended: make(chan struct{}),
			sendQueue: sendQueue{credits: window},
		}
		e.module.users.Go(e.run)
	}
	return e.err
}

// stop gives the peer up, and leaves the rest to run. The caller holds mu.
func (e *endpoint) stop(cause error) {
	if e.err != nil {
		return
	}
	e.err = fmt.Errorf("verbs %v: %w", e.module.port, cause)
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
func (e *endpoint) Abandon(cause error) { _ = e.fail(fmt.Errorf("%w: %w", errDisconnected, cause)) }

// run is the life of a connection.
func (e *endpoint) run() {
	defer close(e.ended)
	e.inbox = e.module.config.Sink.From(e.process)
	err := e.connect()
	if err == nil {
		err = e.watch()
	}
	err = e.fail(err)

	if e.qp != nil {
		_ = e.qp.Break() // if this fails, closing the regions still ends all access
	}
	if !errors.Is(err, errClosed) && !errors.Is(err, errReleased) {
		e.inbox.Lost(err)
	}
	e.abandonTransfers(err)
	e.abandonPlacements(err)
	e.abandonStreams(err)
	if e.address != nil && !errors.Is(err, errDisconnected) {
		e.own.Stage = leaving
		_ = e.greet(disconnectTimeout, nil) // a peer that does not get it misses the heartbeats
	}
}

// errStopped ends a wait of run. The cause is in the endpoint.
var errStopped = errors.New("stopped")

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
			m.unlock()
			if silent {
				return fmt.Errorf("the peer is silent, and the timeout is %v", m.config.Timeout)
			}
		}
	}
}
