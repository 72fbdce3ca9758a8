package rdma

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/transports"
)

const (
	// MaxLinkRequests is the most sends, writes and reads whose completions one link owes.
	MaxLinkRequests = 32
	// firstSends is how many buffers a module has for them at first.
	firstSends = 64
	// maxSends bounds that number, which grows when peers that have stalled hold them all.
	maxSends = 2048
	// maxKept is the most memory that a connection keeps for queued payloads once it has none.
	maxKept = 1 << 20
	// If nobody polls, a request that a link was too busy for waits that long, doubling each time.
	firstRetry, lastRetry = 100 * time.Microsecond, 4 * time.Millisecond
)

func mostSends(processes int) int { return min(firstSends+(processes-1)*MaxLinkRequests, maxSends) }

// sends is a module's account of the buffers for requests.
type sends struct {
	all, free int
	starved   queue[*endpoint] // those that wait for one
	busy      queue[*endpoint] // those with a refused request
	retry     *time.Timer      // runs while there are such
	wait      time.Duration    // of that timer
}

// A sendQueue is what a connection has posted, and what it has yet to.
type sendQueue struct {
	outbox    queue[queued]
	payloads  bytes.Buffer // of outbox
	refused   *buffer      // whose request the link was too busy for; it goes first
	posted    int          // buffers that it holds
	turn      int          // which of the sources is next
	heartbeat bool         // one is due
	starved   bool         // it is in the module's queue of that name
}

// A queued is a message without its payload, or else a stream whose chunks must
// follow the messages ahead of it.
type queued struct {
	message
	length int // of that payload
	stream *stream
}

// Send implements transports.Endpoint.
func (e *endpoint) Send(h transports.Header, payload []byte) error {
	if len(payload) > eagerLimit {
		return fmt.Errorf("%s: a frame of %d bytes is above the limit of %d", e.module.transport, len(payload), eagerLimit)
	}
	if err := e.lockForUse(); err != nil {
		return err
	}
	defer e.module.mu.Unlock()
	e.send(message{kind: frame, header: h, payload: payload})
	return e.err
}

// addSends gives the module up to n more buffers for requests.
func (m *Module) addSends(n int) error {
	m.buffers.growing.Lock()
	m.mu.Lock()
	defer m.unlock()
	n = min(n, mostSends(m.config.Processes)-m.sends.all)
	err := m.reserve(n)
	m.buffers.growing.Unlock()
	if err == nil {
		m.sends.all += n
		m.sends.free += n
		m.feedStarved()
	}
	return err
}

// The methods that follow are called with the module's mu. All but send may finish a
// stream, so their callers release it with unlock.

// send posts a message or queues a copy. Whatever keeps it from being posted ends
// with a flush.
func (e *endpoint) send(msg message) {
	if e.outbox.size == 0 && e.credits > 0 && e.mayPost() {
		e.post(&msg)
	} else {
		length, _ := e.payloads.Write(msg.payload) // it never fails
		msg.payload = nil
		e.outbox.push(queued{message: msg, length: length})
	}
}

// mayPost reports whether there is room for a request. If only a buffer is
// lacking, the endpoint is flushed when its turn for one comes.
func (e *endpoint) mayPost() bool {
	s := &e.module.sends
	if e.err != nil || !e.connected || e.posted == MaxLinkRequests || e.refused != nil {
		return false
	}
	if s.free == 0 && !e.starved {
		e.starved = true
		s.starved.push(e)
	}
	return s.free > 0
}

// sources are what a connection has to post from.
var sources = [...]struct {
	due  func(*endpoint) bool
	post func(*endpoint)
}{
	{func(e *endpoint) bool { return e.outbox.size > 0 && e.credits > 0 }, (*endpoint).postQueued},
	{func(e *endpoint) bool { return e.copies.size > 0 && e.credits > 0 }, (*endpoint).postChunk},
	{func(e *endpoint) bool { return e.heartbeat || e.owed >= e.window/2 }, (*endpoint).postPulse},
	{func(e *endpoint) bool { return e.unposted.size > 0 }, (*endpoint).postTransfer},
}

// flush posts what it can, from each source in turn. One that finds no room keeps
// its turn, so none starves.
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
	next := e.outbox.pop()
	if next.stream != nil {
		e.copies.push(next.stream)
		return
	}
	next.payload = e.payloads.Next(next.length)
	e.post(&next.message)
	if e.outbox.size == 0 && e.payloads.Cap() > maxKept {
		e.payloads = bytes.Buffer{}
	}
}

func (e *endpoint) postPulse() { e.post(&message{kind: pulse}) }

func (e *endpoint) post(msg *message) {
	if msg.kind != pulse {
		e.credits--
	}
	msg.credits, e.owed, e.heartbeat = e.owed, 0, false
	b, prefix := e.takeBuffer(), e.module.described.Prefix
	b.request = Request{Op: Send, ID: b.id, Local: Span{b.Bytes[:prefix+len(msg.put(b.Bytes[prefix:]))], b.Key}}
	e.issue(b)
}

func (e *endpoint) takeBuffer() *buffer {
	b := e.module.buffers.take()
	b.endpoint = e
	e.posted++
	e.module.sends.free--
	return b
}

func (e *endpoint) putBuffer(b *buffer) {
	e.module.buffers.put(b)
	e.posted--
	e.module.sends.free++
}

// issue gives the request in a buffer to the link.
func (e *endpoint) issue(b *buffer) {
	switch done, err := e.link.Post(&b.request); {
	case err == nil && done:
		e.putBuffer(b)
	case err == nil:
	case errors.Is(err, ErrBusy):
		s := &e.module.sends
		if !e.module.anyBusy.Load() {
			e.module.anyBusy.Store(true) // first, as the timer's sweep reads it without mu
			s.wait = firstRetry
			s.retry.Reset(s.wait)
		}
		e.refused = b
		s.busy.push(e)
	default:
		e.putBuffer(b)
		e.stop(err)
	}
}

// reissue tries each refused request once more.
func (m *Module) reissue() {
	s := &m.sends
	for range s.busy.size {
		e := s.busy.pop()
		b := e.refused
		e.refused = nil
		if e.err != nil {
			e.putBuffer(b)
			continue
		}
		e.issue(b)
		e.flush()
	}
	m.feedStarved()
	m.anyBusy.Store(s.busy.size > 0)
	if s.busy.size > 0 {
		s.wait = min(2*s.wait, lastRetry)
		s.retry.Reset(s.wait)
	} else {
		s.retry.Stop()
	}
}

func (m *Module) feedStarved() {
	for s := &m.sends; s.starved.size > 0 && s.free > 0; {
		next := s.starved.pop()
		next.starved = false
		next.flush()
	}
}
