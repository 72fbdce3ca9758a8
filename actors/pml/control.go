package pml

import (
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/lazymap"
	"github.com/mpigo/mpigo/transports"
)

// A control message goes from one process's runtime to another's, outside all matching. Its body
// takes one of the first rails, in parts, and each of the others carries an empty one. It has
// arrived once all those frames have, and so after every eager message that was sent before it.
// The frames' first words are its channel, how many they are, and its number.

// maxControl is far above the largest, which is a process's trace.
const maxControl = 1 << 30

type assembly struct {
	sent uint64 // how many control messages

	mu       sync.Mutex
	arriving map[uint64]partial // by number
}

// A partial is what has come of a control message.
type partial struct {
	body   []byte
	frames uint64
}

// SendControl sends a control message, which is not empty, after those before it. One goroutine
// at a time may call it.
func (l *Link) SendControl(channel uint8, body []byte) {
	parts := slices.Collect(slices.Chunk(body, max(l.Route.EagerLimit, transports.MinEagerLimit)))
	l.control.sent++
	h := transports.Header{uint64(channel), uint64(len(parts) + len(l.Route.First) - 1), l.control.sent, uint64(control)}
	for _, part := range parts {
		l.send(0, h, part)
	}
	for rail := 1; rail < len(l.Route.First); rail++ {
		l.send(rail, h, nil)
	}
}

// receiveControl passes messages on in order, as each rail delivers one frame at a time.
func (l *Link) receiveControl(h transports.Header, payload []byte) error {
	a := &l.control
	a.mu.Lock()
	message := partial{append(a.arriving[h[2]].body, payload...), a.arriving[h[2]].frames + 1}
	lazymap.Put(&a.arriving, h[2], message)
	whole := message.frames == h[1]
	if whole {
		delete(a.arriving, h[2])
	}
	a.mu.Unlock()
	if len(message.body) > maxControl {
		return ErrFrame
	}
	if whole {
		l.host.Control(l.process, uint8(h[0]), message.body)
	}
	return nil
}

// HasSentEager reports whether any eager message has gone to the peer.
func (l *Link) HasSentEager() bool { return l.credits.spent.Load() > 0 }
