//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// A stage is how far one end of a connection has come.
//
// Both ends do the same, so either may begin, or both at once. Each repeats a
// greeting with its stage until it is established, and answers every greeting of
// a peer that is not. A greeting may be lost, repeated or overtaken.
type stage uint8

const (
	created     stage = iota // it has a queue pair
	ready                    // that is connected to the peer's, and can receive
	established              // it knows that the peer is ready, so it may send
	leaving                  // it has given the connection up
)

// firstRepeat is the wait for the answer to the first greeting. It doubles up to a beat.
const firstRepeat = 5 * time.Millisecond

var errDisconnected = errors.New("the peer has closed the connection")

// connect returns once the endpoint may send.
func (e *endpoint) connect() error {
	if err := e.create(); err != nil {
		return err
	}
	left := e.module.config.Timeout
	for wait := min(firstRepeat, e.beat()); left > 0; wait = min(2*wait, e.beat()) {
		if len(e.greetings) == 0 {
			if err := e.greet(wait, e.stopped); err != nil {
				return err
			}
		}
		select {
		case <-e.stopped:
			return errStopped
		case theirs := <-e.greetings:
			err := e.hear(theirs)
			if err != nil || e.own.Stage == established {
				return err
			}
		case <-time.After(wait):
			left -= wait
		}
	}
	return fmt.Errorf("the peer does not answer on %v, and the timeout is %v", e.peer.subnet(), e.module.config.Timeout)
}

func (e *endpoint) create() (err error) {
	m := e.module
	err = makeRoom(m.config.Timeout/2, e.stopped, func() (err error) {
		e.qp, err = m.device.NewRC(m.port.Number, m.cq, m.srq, sendDepth)
		return err
	})
	if err != nil {
		return withMemlockAdvice(err)
	}
	m.mu.Lock()
	m.byQP[e.qp.Number()] = e
	m.mu.Unlock()
	// A random start keeps out the late packets of an earlier owner of the number.
	e.own = greeting{Process: uint32(m.config.Process), QP: e.qp.Number(), PSN: rand.Uint32N(1 << 24)}
	e.address, err = m.device.NewAddress(m.pathTo(&e.peer))
	return err
}

// hear takes a greeting of the peer, and answers it if that is due.
func (e *endpoint) hear(theirs greeting) error {
	m := e.module
	if theirs.Stage == leaving {
		return errDisconnected
	}
	if e.own.Stage == created {
		c := m.connectionTo(&e.peer)
		c.PSN, c.PeerQP, c.PeerPSN = e.own.PSN, theirs.QP, theirs.PSN
		if err := e.qp.Connect(c); err != nil {
			return err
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
	return e.greet(e.beat(), e.stopped)
}

// open lets go what has waited for the connection.
func (e *endpoint) open() {
	e.module.mu.Lock()
	e.connected = true
	e.flush()
	e.module.unlock()
	for lane := range streamLanes {
		e.openLane(lane)
	}
	e.admit()
}

func (m *module) pathTo(peer *card) ibv.Path {
	return ibv.Path{
		Port: m.port.Number, LID: peer.LID,
		Global: m.port.Ethernet || m.port.NeedsGRH || peer.NeedsGRH, GIDIndex: m.port.gidIndex, GID: peer.GID,
	}
}

// connectionTo returns what the two cards settle.
func (m *module) connectionTo(peer *card) ibv.Connection {
	return ibv.Connection{
		Path: m.pathTo(peer), MTU: min(m.port.MTU, peer.MTU),
		ReadsOut: uint8(min(m.port.ReadsOut, int(peer.ReadsIn))), ReadsIn: m.card().ReadsIn,
		AckTimeout: ackTimeout(m.config.Timeout),
	}
}

// maxMessage is the longest write or read that both ports take, or that is ever asked for.
func (e *endpoint) maxMessage() int {
	return int(min(e.module.port.MaxMessage, e.peer.MaxMessage, transports.MaxStream))
}

// ackTimeout has the device give up within half the timeout, but wait from 67 ms
// to 1.07 s for each acknowledgement: less would take congestion for death, and
// more would make a lost packet too dear.
func ackTimeout(timeout time.Duration) uint8 {
	const unit, least, most = 4096 * time.Nanosecond, 14, 18
	each := timeout / 2 / (1 + ibv.Retries)
	return uint8(min(max(bits.Len64(uint64(each/unit))-1, least), most))
}
