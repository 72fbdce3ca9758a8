//go:build verbs && linux && cgo

package verbs

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

const (
	// streamLanes is how many streams to one peer are under way at a time, which
	// bounds the memory that is registered for it.
	streamLanes = 4
	// maxCopied is the longest stream or transfer that is not worth registering.
	maxCopied = 32 << 10
)

// A stream is the sender's side of a call of Stream.
type stream struct {
	endpoint *endpoint
	header   transports.Header
	payload  []byte
	done     func(error)
	lane     int
	region   *ibv.Region // while it is on offer
	sent     int         // bytes that have gone in chunks
}

// streams is what a connection has of them. A stream is in at most one of waiting,
// offered and copies. One that is in none is in the hands of a goroutine that
// does not hold mu, and which finishes it if the endpoint has stopped meanwhile.
type streams struct {
	idle    [streamLanes]bool // none is until the connection is established
	waiting queue[*stream]    // for a lane
	offered [streamLanes]*stream
	copies  queue[*stream]
}

// Stream implements transports.Endpoint.
func (e *endpoint) Stream(h transports.Header, payload []byte, done func(error)) {
	if len(payload) == 0 || len(payload) > transports.MaxStream {
		done(fmt.Errorf("verbs: a stream of %d bytes is not within 1 to %d", len(payload), transports.MaxStream))
		return
	}
	m := e.module
	m.mu.Lock()
	if err := e.start(); err != nil {
		m.mu.Unlock()
		done(err)
		return
	}
	m.users.Add(1)
	s := &stream{endpoint: e, header: h, payload: payload, done: done, lane: slices.Index(e.idle[:], true)}
	if s.lane < 0 {
		e.waiting.push(s)
		m.mu.Unlock()
		return
	}
	e.idle[s.lane] = false
	m.mu.Unlock()
	s.begin()
}

// begin offers a stream that has a lane, or else has it copied.
func (s *stream) begin() {
	if len(s.payload) > maxCopied {
		s.region = s.endpoint.module.register(s.payload, ibv.RemoteRead)
	}
	s.enqueue()
}

func (s *stream) enqueue() {
	e, m := s.endpoint, s.endpoint.module
	m.mu.Lock()
	err := e.err
	switch {
	case err != nil:
	case s.region != nil:
		e.offered[s.lane] = s
		e.send(message{kind: offer, lane: s.lane, size: len(s.payload), header: s.header, payload: marshalRemote(s.region.Remote())})
	default:
		e.copies.push(s)
		e.flush()
	}
	m.unlock()
	if err != nil {
		s.end(err)
	}
}

// receiveAnswer takes the peer's answer to an offer.
func (e *endpoint) receiveAnswer(msg *message) error {
	e.module.mu.Lock()
	s := e.offered[msg.lane]
	e.offered[msg.lane] = nil
	e.module.mu.Unlock()
	if s == nil {
		return errMessage
	}
	if err := s.deregister(); err != nil {
		s.end(e.fail(err))
	} else if msg.kind == declined {
		s.enqueue()
	} else {
		s.succeed()
	}
	return nil
}

// postChunk posts the next part of the oldest stream that is being copied. The
// caller holds mu.
func (e *endpoint) postChunk() {
	s := e.copies.first()
	part := s.payload[s.sent:min(s.sent+eagerLimit, len(s.payload))]
	e.post(&message{kind: chunk, lane: s.lane, size: len(s.payload), header: s.header, payload: part})
	s.sent += len(part)
	if s.sent == len(s.payload) && e.err == nil {
		e.module.copied = append(e.module.copied, e.copies.pop())
	}
}

// unlock releases mu, and finishes the streams whose last chunk was posted under it.
func (m *module) unlock() {
	copied := m.copied
	m.copied = nil
	m.mu.Unlock()
	for _, s := range copied {
		s.succeed()
	}
}

func (s *stream) succeed() {
	s.endpoint.openLane(s.lane)
	s.end(nil)
}

// openLane gives a lane to the stream that has waited longest, if any.
func (e *endpoint) openLane(lane int) {
	var next *stream
	e.module.mu.Lock()
	e.idle[lane] = e.waiting.size == 0
	if !e.idle[lane] {
		next = e.waiting.pop()
		next.lane = lane
	}
	e.module.mu.Unlock()
	if next != nil {
		next.begin()
	}
}

func (s *stream) deregister() (err error) {
	if s.region != nil {
		err, s.region = s.region.Close(), nil
	}
	return err
}

func (s *stream) end(err error) {
	_ = s.deregister() // only a stream that has failed still has a region
	s.done(err)
	s.endpoint.module.users.Done()
}

// abandonStreams fails what a stopped endpoint had yet to send.
func (e *endpoint) abandonStreams(err error) {
	e.module.mu.Lock()
	left := e.streams
	e.streams, e.outbox, e.reads = streams{}, queue[message]{}, queue[*placement]{}
	e.module.mu.Unlock()
	for _, s := range left.offered {
		if s != nil {
			s.end(err)
		}
	}
	for _, q := range []*queue[*stream]{&left.copies, &left.waiting} {
		for q.size > 0 {
			q.pop().end(err)
		}
	}
}
