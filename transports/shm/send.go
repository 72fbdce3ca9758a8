//go:build linux

package shm

import (
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

const (
	// framesPerChunk is how many queued frames go ahead of a stream's next chunk.
	framesPerChunk = 64
	// chunksPerFlush bounds a flush, so that a process that streams also receives.
	chunksPerFlush = 4
)

// An item is a frame or a stream that has not been pushed.
type item struct {
	header  transports.Header
	payload typemap.Segment // what is left of it
	grain   uint32          // of a stream
	done    func(error)
	next    *item
}

// frames holds items with a payload of their own.
var frames = sync.Pool{New: func() any { return new(item) }}

type queue struct{ first, last *item }

func (q *queue) add(it *item) {
	if q.first == nil {
		q.first = it
	} else {
		q.last.next = it
	}
	q.last = it
}

func (q *queue) remove() {
	q.first = q.first.next
	if q.first == nil {
		q.last = nil
	}
}

// A backlog is what waits for room in a peer's FIFO.
type backlog struct {
	pending atomic.Bool // frames or streams are queued; stored under mu, as is the endpoint's direct

	mu              sync.Mutex
	frames, streams queue
	free            *item // the free list of finished streams' items
	overtakes       int   // frames pushed since the last chunk
	stalled         bool  // the FIFO has been full since the backlog was last empty
	err             error // why nothing more is taken

	unfinished sync.WaitGroup // streams whose done has not returned
}

// Send implements transports.Endpoint.
func (e *endpoint) Send(h transports.Header, payload []byte) error {
	p := e.direct.Load()
	if len(payload) > min(e.eagerLimit, maxPart) || p == nil || !p.out.Push(&h, uint32(len(payload)), payload) {
		return e.SendPacked(h, typemap.Contiguous(payload))
	}
	p.notify()
	runtime.KeepAlive(p)
	return nil
}

var _ extension.PackingEndpoint = (*endpoint)(nil)

// SendPacked implements extension.PackingEndpoint.
func (e *endpoint) SendPacked(h transports.Header, payload typemap.Buffer) error {
	p := e.direct.Load()
	if payload.Size() > e.eagerLimit || p == nil || !p.out.pushFrame(&h, payload) {
		return e.use().sendLater(&h, payload)
	}
	p.notify()
	runtime.KeepAlive(p)
	return nil
}

func (p *peer) sendLater(h *transports.Header, payload typemap.Buffer) error {
	size := payload.Size()
	if size > p.eagerLimit {
		return fmt.Errorf("shm: a frame of %d bytes is above the limit of %d", size, p.eagerLimit)
	}
	it, b := frames.Get().(*item), &p.backlog
	*it = item{header: *h, payload: typemap.Contiguous(payload.Whole().Packed(it.payload.Bytes)).Whole()}
	b.mu.Lock()
	if err := b.err; err != nil {
		b.mu.Unlock()
		return err
	}
	b.frames.add(it)
	p.flushAndUnlock()
	return nil
}

// Stream implements transports.Endpoint.
func (e *endpoint) Stream(h transports.Header, payload []byte, done func(error)) {
	e.StreamPacked(h, typemap.Contiguous(payload).Whole(), maxChunk, done)
}

// StreamPacked implements extension.PackingEndpoint.
func (e *endpoint) StreamPacked(h transports.Header, payload typemap.Segment, grain int, done func(error)) {
	if payload.Len == 0 || payload.Len > transports.MaxStream {
		done(fmt.Errorf("shm: a stream of %d bytes is not within 1 to %d", payload.Len, transports.MaxStream))
		return
	}
	p := e.use()
	b := &p.backlog
	b.mu.Lock()
	if err := b.err; err != nil {
		b.mu.Unlock()
		done(err)
		return
	}
	it := b.free
	if it == nil {
		it = new(item)
	}
	b.free = it.next
	*it = item{header: h, payload: payload, grain: uint32(grain), done: done}
	b.unfinished.Add(1)
	b.streams.add(it)
	p.flushAndUnlock()
}

// flushAndUnlock pushes some of the backlog, which the caller has locked, and
// reports whether it has. What it leaves behind is certain to be flushed: the
// peer wakes this module when it makes room, and if there is room, this does.
func (p *peer) flushAndUnlock() (moved bool) {
	b := &p.backlog
	if !p.attached.Load() { // run flushes once it is
		b.mu.Unlock()
		p.start(nil)
		return false
	}
	var finished func(error)
	full := false
	for chunks, sent := 0, uint32(0); chunks < chunksPerFlush && sent < p.out.Slots && finished == nil && !full; {
		frame, stream := b.frames.first, b.streams.first
		if frame == nil && stream == nil {
			break
		}
		if frame != nil && (stream == nil || b.overtakes < framesPerChunk) {
			full = !p.push(&frame.header, uint32(frame.payload.Len), frame.payload)
			if !full {
				b.frames.remove()
				frames.Put(frame)
				b.overtakes = min(b.overtakes+1, framesPerChunk)
				sent++
			}
		} else {
			chunk, halvings := stream.payload, uint32(bits.Len32(p.out.geometry.chunkSize/stream.grain/2))
			chunk.Len = min(chunk.Len, int(p.out.geometry.chunkSize>>halvings))
			full = !p.push(&stream.header, chunkFlag|halvings<<halvingsShift|uint32(stream.payload.Len), chunk)
			if !full {
				stream.payload.Skip(chunk.Len)
				if stream.payload.Len == 0 {
					b.streams.remove()
					finished = stream.done
					*stream, b.free = item{next: b.free}, stream
				}
				b.overtakes = 0
				chunks++
			}
		}
		moved = moved || !full
	}
	left := p.announce()
	b.mu.Unlock()

	if left && !full {
		p.module.bell.wake()
	}
	if finished != nil {
		finished(nil)
		b.unfinished.Done()
	}
	runtime.KeepAlive(p)
	return moved
}

// push pushes a record of the backlog. If the FIFO is full it rings whether or
// not the doorbell is armed, and asks to be woken. The peer may have made room
// before it could see that request, hence the second attempt.
func (p *peer) push(h *transports.Header, length uint32, payload typemap.Segment) bool {
	pushed := p.out.PushPacked(h, length, payload, payload.Len)
	for !pushed && p.grow() {
		pushed = p.out.PushPacked(h, length, payload, payload.Len)
	}
	if b := &p.backlog; !pushed && !b.stalled {
		b.stalled = true
		b.pending.Store(true)
		p.localBit.set()
		p.out.wanted.Store(1)
		p.bell.ring()
		pushed = p.out.PushPacked(h, length, payload, payload.Len)
	}
	if pushed {
		p.notify()
	}
	return pushed
}

// announce brings the flags up to date with the backlog, and reports whether there is one.
func (p *peer) announce() (pending bool) {
	b := &p.backlog
	pending = b.frames.first != nil || b.streams.first != nil
	direct := p
	if b.frames.first != nil || b.err != nil {
		direct = nil
	}
	// Other cores poll these, so they are spared a store that changes nothing.
	if p.direct.Load() != direct {
		p.direct.Store(direct)
	}
	if b.pending.Load() != pending {
		b.pending.Store(pending)
	}
	if pending {
		p.localBit.set() // after pending, which deactivate loads after it has cleared the bit
	}
	if b.stalled && !pending {
		b.stalled = false
		p.out.wanted.Store(0)
	}
	return pending
}

// stopSending fails what is queued and what comes later. When it returns, every
// stream that was taken is done.
func (p *peer) stopSending(err error) {
	b := &p.backlog
	b.mu.Lock()
	stream := b.streams.first
	b.frames, b.streams, b.err = queue{}, queue{}, err
	p.announce()
	b.mu.Unlock()
	for ; stream != nil; stream = stream.next {
		stream.done(err)
		b.unfinished.Done()
	}
	b.unfinished.Wait()
}
