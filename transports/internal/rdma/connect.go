package rdma

import (
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/liveness"
)

// A stage is how far one end of a connection has come.
//
// Both ends do the same, so either may begin, or both at once. Each repeats a
// greeting with its stage until it is established, and answers every greeting of
// a peer that is not. A greeting may be lost, repeated or overtaken.
type stage uint8

const (
	created     stage = iota // it has a link
	ready                    // that is connected to the peer's, and can receive
	established              // it knows that the peer is ready, so it may send
	leaving                  // it has given the connection up
)

const (
	// firstRepeat is the wait for the answer to the first greeting. It doubles up to a beat.
	firstRepeat = time.Millisecond
	// leaveTimeout bounds the wait for the last greeting to go out.
	leaveTimeout = time.Second
	// hurriedTimeout is the wait for a peer's answer after Hurry.
	hurriedTimeout = 500 * time.Millisecond
)

// ErrDisconnected says that the peer has gone, so that it needs no notice.
var ErrDisconnected = errors.New("the peer has closed the connection")

var _ extension.HurriedModule = (*Module)(nil)

// Hurry implements extension.HurriedModule.
func (m *Module) Hurry() { close(m.hurried) }

// connect returns once the endpoint may send.
func (e *endpoint) connect() error {
	m, expired := e.module, make(chan struct{})
	defer liveness.AfterFunc(m.config.Timeout, func() { close(expired) })()
	if err := e.create(); err != nil {
		return withMemlockAdvice(err)
	}
	var overdue <-chan time.Time
	for wait, hurried := min(firstRepeat, e.beat()), m.hurried; ; {
		if len(e.greetings) == 0 {
			if err := e.tolerate(e.greet()); err != nil {
				return err
			}
		}
		select {
		case <-e.stopped:
			return errStopped
		case theirs := <-e.greetings:
			if err := e.hear(theirs); err != nil || e.own.Stage == established {
				return err
			}
		case <-time.After(wait):
			wait = min(2*wait, e.beat())
		case <-hurried:
			hurried, overdue = nil, time.After(hurriedTimeout)
		case <-overdue:
			return fmt.Errorf("%w, and the job has ended", errNoAnswer)
		case <-expired:
			err := fmt.Errorf("%w on %s, and the timeout is %v", errNoAnswer, m.described.Network, m.config.Timeout)
			if e.obstacle != nil {
				err = fmt.Errorf("%w: %w", err, e.obstacle)
			}
			return err
		}
	}
}

var errNoAnswer = errors.New("the peer does not answer")

func (e *endpoint) create() error {
	m := e.module
	patience := m.config.Timeout / 4 // less than a probe's, which then has the cause to tell
	err := makeRoom(patience, e.stopped, func() error {
		link, err := m.port.NewLink(&e.peer)
		if err == nil {
			e.link, e.own = link, greeting{Kind: hello, Process: uint32(m.config.Process), Details: link.Details()}
		}
		return err
	})
	if err != nil {
		return err
	}
	return makeRoom(patience, e.stopped, e.openWindow)
}

// tolerate drops the error of a link that is busy, since greetings are repeated.
func (e *endpoint) tolerate(err error) error {
	if !errors.Is(err, ErrBusy) {
		return err
	}
	if err != ErrBusy { //nolint:errorlint // only a wrapped one has a cause to tell
		e.obstacle = err
	}
	return nil
}

// hear takes a greeting of the peer, and answers it if that is due.
func (e *endpoint) hear(theirs greeting) error {
	if theirs.Stage == leaving {
		return ErrDisconnected
	}
	if e.own.Stage == created {
		if err := e.link.Connect(theirs.Details); err != nil {
			return e.tolerate(err)
		}
		e.own.Stage = ready
	}
	if e.own.Stage == ready {
		if theirs.Stage == created {
			return nil // connect greets next
		}
		e.own.Stage = established
		defer e.open() // after the answer, which the peer is waiting for
	}
	if theirs.Stage == established {
		return nil
	}
	return e.tolerate(e.greet())
}

// open lets go what has waited for the connection.
func (e *endpoint) open() {
	e.module.mu.Lock()
	e.connected = true
	e.flush()
	e.fillLanes()
	e.admit()
}

// leave tells the peer that the connection ends. One that does not hear of it misses the heartbeats.
// It waits for the greeting to go out only if the peer is likely to be there.
func (e *endpoint) leave(cause error) {
	if errors.Is(cause, ErrDisconnected) {
		return
	}
	there := e.own.Stage != created && !errors.Is(cause, errSilent) && !errors.Is(cause, errNoAnswer)
	e.own.Stage = leaving
	err := e.greet()
	for timeout := time.After(min(leaveTimeout, e.beat())); there && (err == nil || errors.Is(err, ErrBusy)); {
		gone, again := e.greetingOut, time.After(firstRepeat)
		if err == nil {
			again = nil
		} else {
			gone = nil
		}
		select {
		case gone <- struct{}{}:
			return
		case <-again:
			err = e.greet()
		case theirs := <-e.greetings:
			there = theirs.Stage != leaving
		case <-timeout:
			return
		}
	}
}
