package inet

import "github.com/mpigo/mpigo/transports"

// maxKept is the largest buffer that outlives the backlog that made it.
const maxKept = 4 * maxFrame

// A queue holds what has been sent and not yet begun to be written.
type queue struct {
	frames  []byte // encoded
	streams []stream
	taken   int // of streams
}

type stream struct {
	header  transports.Header
	payload []byte
	done    func(error)
}

// A batch is what is being written: all the frames that were queued, so that they
// share a write, or one stream, which a heartbeat may precede.
type batch struct {
	buf        []byte
	head, body []byte // what is left of buf, and of the stream's payload
	done       func(error)
}

func (q *queue) empty() bool { return len(q.frames) == 0 && len(q.streams) == 0 }

// fill makes the next batch of b, which is empty, and keeps its old buffer.
func (q *queue) fill(b *batch) {
	b.buf, q.frames = q.frames, b.buf[:0]
	if len(q.streams) > 0 {
		s := q.streams[q.taken]
		b.buf, b.body, b.done = appendPrefix(b.buf, streamed, s.header, len(s.payload)), s.payload, s.done
		q.streams[q.taken] = stream{}
		q.taken++
		if 2*q.taken >= len(q.streams) {
			n := copy(q.streams, q.streams[q.taken:])
			clear(q.streams[n:])
			q.streams, q.taken = q.streams[:n], 0
		}
	}
	b.head = b.buf
}

func (b *batch) empty() bool { return len(b.head) == 0 && len(b.body) == 0 }

// advance drops n written bytes, and completes the stream after its last.
func (b *batch) advance(n int) {
	ofHead := min(n, len(b.head))
	b.head, b.body = b.head[ofHead:], b.body[n-ofHead:]
	if !b.empty() {
		return
	}
	done := b.done
	b.head, b.body, b.done = nil, nil, nil
	if cap(b.buf) > maxKept {
		b.buf = nil
	}
	if done != nil {
		done(nil)
	}
}
