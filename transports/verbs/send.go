//go:build verbs && linux && cgo

package verbs

import (
	"bytes"
	"fmt"

	"github.com/mpigo/mpigo/transports"
)

const (
	// window is how many of a peer's receive buffers one sender may fill. Every
	// message but a pulse costs a credit, which comes back once its buffer is posted
	// again. Many senders together can still empty the shared queue. Their devices
	// are then told that the receiver is not ready, and try again.
	window = 32
	// sendDepth is the most work requests that a queue pair is given.
	sendDepth = 32
	// signalEvery is the longest run of requests with one completion. As it is less
	// than sendDepth, a full queue always has a completion to come.
	signalEvery = 8
)

// A sendQueue is what a connection has posted, and what it has yet to.
type sendQueue struct {
	outbox      queue[message] // with payloads of their own
	reads       queue[*placement]
	posted      queue[request] // oldest first
	unsignalled int            // requests at the end of posted
	turn        int            // which of the sources is next
	credits     int
	owed        int  // credits to give back
	heartbeat   bool // one is due
	starved     bool // it is in the module's queue
}

// A request is a work request that is not known to be complete.
type request struct {
	buffer int        // a write or read of a region holds one too, though it leaves it empty
	copyTo []byte     // where the bytes belong, if it reads into its buffer
	fills  *placement // if it is the last read of one
	last   bool       // it is the last of a transfer
}

// Send implements transports.Endpoint.
func (e *endpoint) Send(h transports.Header, payload []byte) error {
	if len(payload) > eagerLimit {
		return fmt.Errorf("verbs: a frame of %d bytes is above the limit of %d", len(payload), eagerLimit)
	}
	e.module.mu.Lock()
	defer e.module.mu.Unlock()
	if err := e.start(); err != nil {
		return err
	}
	e.send(message{kind: frame, header: h, payload: payload})
	return e.err
}

// The methods that follow are called with the module's mu.

// send posts a message or queues a copy. Whatever keeps it from being posted ends
// with a flush.
func (e *endpoint) send(msg message) {
	if e.outbox.size == 0 && e.credits > 0 && e.mayPost() {
		e.post(&msg)
	} else {
		msg.payload = bytes.Clone(msg.payload)
		e.outbox.push(msg)
	}
}

// mayPost reports whether there is room for a request. If only a buffer is
// lacking, the endpoint is flushed when its turn for one comes.
func (e *endpoint) mayPost() bool {
	m := e.module
	if e.err != nil || !e.connected || e.posted.size == sendDepth {
		return false
	}
	if len(m.free) == 0 && !e.starved {
		e.starved = true
		m.starved.push(e)
	}
	return len(m.free) > 0
}

// sources are what a connection has to post from.
var sources = [...]struct {
	due  func(*endpoint) bool
	post func(*endpoint)
}{
	{func(e *endpoint) bool { return e.outbox.size > 0 && e.credits > 0 }, (*endpoint).postQueued},
	{func(e *endpoint) bool { return e.copies.size > 0 && e.credits > 0 }, (*endpoint).postChunk},
	{func(e *endpoint) bool { return e.heartbeat || e.owed >= window/2 }, (*endpoint).postPulse},
	{func(e *endpoint) bool { return e.reads.size > 0 }, (*endpoint).postRead},
	{func(e *endpoint) bool { return e.unposted.size > 0 }, (*endpoint).postTransfer},
}

// flush posts what it can, from each source in turn. One that finds no room keeps
// its turn, so none starves. The caller must release mu with unlock.
func (e *endpoint) flush() {
	for idle := 0; idle < len(sources); e.turn = (e.turn + 1) % len(sources) {
		switch source := &sources[e.turn]; {
		case !source.due(e):
			idle++
		case e.mayPost():
			source.post(e)
			idle = 0
		default:
			return
		}
	}
}

func (e *endpoint) postQueued() {
	msg := e.outbox.pop()
	e.post(&msg)
}

func (e *endpoint) postPulse() { e.post(&message{kind: pulse}) }

func (e *endpoint) post(msg *message) {
	m := e.module
	if msg.kind != pulse {
		e.credits--
	}
	msg.credits, e.owed, e.heartbeat = e.owed, 0, false
	id := e.takeBuffer(request{})
	// An unsignalled send keeps its buffer until a later one completes, which may be
	// never. So such sends may hold only half of the buffers.
	e.unsignalled++
	signalled := e.unsignalled == signalEvery || len(m.free) < sendBuffers/2
	if signalled {
		e.unsignalled = 0
	}
	if err := e.qp.Send(id, m.region.Span(msg.put(m.buffer(id))), signalled); err != nil {
		e.stop(err)
	}
}

// takeBuffer records a request that is about to be posted, and returns its buffer.
func (e *endpoint) takeBuffer(r request) int {
	m := e.module
	r.buffer = m.free[len(m.free)-1]
	m.free = m.free[:len(m.free)-1]
	e.posted.push(r)
	return r.buffer
}

// retire takes back the buffer of a request that has completed, and those of the
// unsignalled ones before it, and puts them to use. The caller must release mu
// with unlock.
func (e *endpoint) retire(id int) (last request) {
	m := e.module
	for e.posted.size > 0 && last.buffer != id {
		last = e.posted.pop()
		m.free = append(m.free, last.buffer)
	}
	if e.err == nil { // or else the memory may be its owner's again
		copy(last.copyTo, m.buffer(id))
	}
	for m.starved.size > 0 && len(m.free) > 0 {
		next := m.starved.pop()
		next.starved = false
		next.flush()
	}
	e.flush()
	return last
}
