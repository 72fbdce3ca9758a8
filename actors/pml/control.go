package pml

import (
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/transports"
)

// A control message goes from one process's runtime to another's, outside all
// matching. It travels in frames whose first words are its channel and the number
// of its bytes that are still to come.

// maxControl is far above the largest, which is a process's trace.
const maxControl = 1 << 30

type assembly struct {
	body []byte // all frames of control messages come through one endpoint, one at a time

	sent    atomic.Uint64 // markers
	mu      sync.Mutex
	markers map[uint64]uint64 // by number, the rails that have delivered theirs
}

// SendControl sends a control message, after those before it. One goroutine at a time may call it.
func (l *Link) SendControl(channel uint8, body []byte) {
	for {
		n := min(len(body), max(l.Route.EagerLimit, transports.MinEagerLimit))
		l.send(0, transports.Header{uint64(channel), uint64(len(body) - n), 0, uint64(control)}, body[:n])
		body = body[n:]
		if len(body) == 0 {
			return
		}
	}
}

func (l *Link) receiveControl(h transports.Header, payload []byte) error {
	a := &l.control
	if len(a.body)+len(payload) > maxControl {
		return ErrFrame
	}
	a.body = append(a.body, payload...)
	if h[1] == 0 {
		body := a.body
		a.body = nil
		l.host.Control(l.process, uint8(h[0]), body)
	}
	return nil
}

// HasSentEager reports whether any eager message has gone to the peer.
func (l *Link) HasSentEager() bool { return l.credits.spent.Load() > 0 }

// SendMarker sends an empty control message that arrives after every eager message so far,
// whichever rail that took.
func (l *Link) SendMarker(channel uint8) {
	h := transports.Header{uint64(channel), uint64(len(l.Route.First)), l.control.sent.Add(1), uint64(marker)}
	for rail := range l.Route.First {
		l.send(rail, h, nil)
	}
}

func (l *Link) receiveMarker(h transports.Header) {
	a := &l.control
	a.mu.Lock()
	if a.markers == nil {
		a.markers = make(map[uint64]uint64)
	}
	a.markers[h[2]]++
	whole := a.markers[h[2]] == h[1]
	if whole {
		delete(a.markers, h[2])
	}
	a.mu.Unlock()
	if whole {
		l.host.Control(l.process, uint8(h[0]), nil)
	}
}
