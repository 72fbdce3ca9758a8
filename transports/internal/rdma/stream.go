package rdma

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/transports"
)

const (
	// streamLanes is how many streams to one peer are under way at a time. With fewer the
	// network idles while an answer and the next offer cross it.
	streamLanes = 16
	// maxStreaming is how long they may be together, which bounds the memory that is registered for the peer.
	maxStreaming = 4 * transports.MaxStream
	// maxCopied is the longest stream or transfer that is not worth registering.
	maxCopied = 32 << 10
	// segmentSize is the most that is registered at once, so that one segment travels
	// while the next is registered. Smaller ones would pay the fixed cost too often.
	segmentSize = 1 << 20
	maxSegments = transports.MaxStream / segmentSize
)

// segmentAt returns the segment of b that starts at an offset.
func segmentAt(b []byte, offset int) []byte { return b[offset:min(offset+segmentSize, len(b))] }

// A stream is the sender's side of a call of Stream. It offers its segments in order, and
// copies all that follow once it has failed to register one.
type stream struct {
	endpoint *endpoint
	header   transports.Header
	payload  []byte
	done     func(error)
	lane     int

	// These are guarded by the module's mu.
	sent    int                  // bytes that are offered or have gone in chunks
	offered [maxSegments]*region // until the peer has taken them
	copying bool
	// The stream ends when its holds do. Each of offered is one. Another is that of begin,
	// which passes to copying.
	holds int
	err   error
	next  *stream // in the module's copied
}

// streams is what a connection has of them.
type streams struct {
	waiting   queue[*stream]
	lanes     [streamLanes]*stream // nil where idle
	streaming int                  // the bytes of those
	copies    queue[*stream]
}

// Stream implements transports.Endpoint.
func (e *endpoint) Stream(h transports.Header, payload []byte, done func(error)) {
	m := e.module
	if len(payload) == 0 || len(payload) > transports.MaxStream {
		done(fmt.Errorf("%s: a stream of %d bytes is not within 1 to %d", m.transport, len(payload), transports.MaxStream))
		return
	}
	if err := e.lockForUse(); err != nil {
		done(err)
		return
	}
	m.users.Add(1)
	e.waiting.push(m.streams.get(stream{endpoint: e, header: h, payload: payload, done: done, holds: 1}))
	e.fillLanes()
}

// fillLanes begins the streams that have waited longest, as far as there is room. The caller holds mu, which it releases.
func (e *endpoint) fillLanes() {
	for e.err == nil && e.connected && e.waiting.size > 0 {
		lane := slices.Index(e.lanes[:], nil)
		if lane < 0 || e.streaming+len(e.waiting.first().payload) > maxStreaming {
			break
		}
		e.waiting.pop().begin(lane)
		e.module.mu.Lock()
	}
	e.module.mu.Unlock()
}

func (s *stream) message(k kind, payload []byte, at Remote) message {
	return message{kind: k, lane: s.lane, segment: s.sent / segmentSize, size: len(s.payload), header: s.header, remote: at, payload: payload}
}

// begin sends a stream on an idle lane. The caller holds mu, which it releases.
func (s *stream) begin(lane int) {
	e, m := s.endpoint, s.endpoint.module
	s.lane, e.lanes[lane] = lane, s
	e.streaming += len(s.payload)
	var unused *region
	if len(s.payload) > maxCopied && e.maxRDMA() > 0 {
		unused = s.offer()
	}
	if e.err == nil && s.sent < len(s.payload) {
		s.copying = true
		e.outbox.push(queued{stream: s})
		e.flush()
		m.unlock()
		return
	}
	if s.sent < len(s.payload) {
		s.err = e.err
	}
	m.mu.Unlock()
	s.release(unused.release())
}

// offer registers and offers as many segments as it can. The caller holds mu, which is
// released meanwhile. If the endpoint stops, it may return a region that it has not offered.
func (s *stream) offer() (unused *region) {
	e, m := s.endpoint, s.endpoint.module
	if m.described.Pins {
		e.send(s.message(announce, nil, Remote{}))
	}
	for s.sent < len(s.payload) {
		segment := segmentAt(s.payload, s.sent)
		m.mu.Unlock()
		r := m.acquire(segment, Offered)
		m.mu.Lock()
		if r == nil || e.err != nil {
			return r
		}
		s.offered[s.sent/segmentSize] = r
		s.holds++
		e.send(s.message(offer, nil, r.remote(segment)))
		s.sent += len(segment)
	}
	return nil
}

// receiveTaken takes the peer's answer to an offer.
func (e *endpoint) receiveTaken(msg *message) error {
	var r *region
	e.module.mu.Lock()
	s := e.lanes[msg.lane]
	if s != nil {
		r, s.offered[msg.segment] = s.offered[msg.segment], nil
	}
	e.module.mu.Unlock()
	if r == nil {
		return errMessage
	}
	err := r.release()
	s.release(err)
	return err
}

// postChunk posts the next part of the oldest stream that is being copied. The
// caller holds mu.
func (e *endpoint) postChunk() {
	s := e.copies.first()
	part := s.payload[s.sent:min(s.sent+eagerLimit, len(s.payload))]
	e.post(new(s.message(chunk, part, Remote{})))
	s.sent += len(part)
	if s.sent == len(s.payload) && e.err == nil {
		s.copying = false
		s.next, e.module.copied = e.module.copied, e.copies.pop()
	}
}

// unlock releases mu, and then the streams whose last chunk was posted under it.
func (m *Module) unlock() {
	copied := m.copied
	m.copied = nil
	m.mu.Unlock()
	for copied != nil {
		s := copied
		copied = s.next
		s.release(nil)
	}
}

// release ends one of the stream's holds, which may have failed.
func (s *stream) release(err error) {
	e := s.endpoint
	e.module.mu.Lock()
	s.holds--
	s.err = cmp.Or(s.err, err)
	if s.holds > 0 {
		e.module.mu.Unlock()
		return
	}
	e.lanes[s.lane] = nil
	e.streaming -= len(s.payload)
	e.fillLanes()
	s.end(s.err)
}

func (s *stream) end(err error) {
	m := s.endpoint.module
	m.mu.Lock()
	done := m.streams.put(s).done
	m.mu.Unlock()
	done(err)
	m.users.Done()
}

// abandonStreams fails what a stopped endpoint had yet to send.
func (e *endpoint) abandonStreams(err error) {
	type hold struct {
		stream *stream
		region *region
	}
	var holds []hold
	e.module.mu.Lock()
	left := e.streams
	e.streams, e.outbox, e.payloads = streams{}, queue[queued]{}, bytes.Buffer{}
	for _, s := range left.lanes {
		if s == nil {
			continue
		}
		for _, r := range s.offered {
			if r != nil {
				holds = append(holds, hold{s, r})
			}
		}
		if s.copying {
			holds = append(holds, hold{s, nil})
		}
	}
	e.module.mu.Unlock()
	for _, h := range holds {
		_ = h.region.release() // the stream fails in any case
		h.stream.release(err)
	}
	for left.waiting.size > 0 {
		left.waiting.pop().end(err)
	}
}
