package simulation

import (
	"time"

	"github.com/mpigo/mpigo/transports"
)

// A network is what the channels of a run share.
type network struct {
	ports  []port // by rank, from NoRank on
	unused *frame // a list, for reuse
}

// A port is a rank's end of all its channels.
type port struct {
	alerts    uint64        // how often something has happened to the rank
	busyUntil time.Duration // with the overhead of frames
	inFlight  int           // of the frames that the rank has originated before any call of Drain
	drained   *Waiter       // where that call waits
}

func (n *network) port(rank int) *port { return &n.ports[rank-NoRank] }

func (p *port) arrived() {
	if p.inFlight--; p.inFlight == 0 && p.drained != nil {
		p.drained.unpark()
	}
}

// Drain waits until all the frames have arrived that a rank has originated so far. It is called at most once for a rank.
func (s *Scheduler) Drain(rank int) {
	s.mu.Lock()
	p := s.network.port(rank)
	if p.inFlight == 0 {
		s.mu.Unlock()
		return
	}
	p.drained = s.yielder()
	p.drained.park(nil) //nolint:staticcheck // no context ends it
}

// A frame is one on its way, or a stream.
type frame struct {
	header  transports.Header
	short   [32]byte      // holds a payload that fits
	payload []byte        // a copy, unless it is a stream
	ready   time.Duration // when it may leave
	next    *frame
	counted bool // in its port's inFlight

	done   func(error) // of a stream
	placed int         // the bytes of that which have been copied
}

// maxKept is the longest payload whose memory a frame keeps for its next use.
const maxKept = 4 << 10

// newFrame returns one with a copy of payload.
func (l *lane) newFrame(n *network, h transports.Header, payload []byte) (f *frame) {
	switch {
	case !l.ownInUse:
		f, l.ownInUse = &l.own, true
	case n.unused != nil:
		f, n.unused = n.unused, n.unused.next
	default:
		f = new(frame)
	}
	if len(payload) <= len(f.short) {
		f.payload = f.short[:]
	}
	f.header, f.payload, f.next, f.counted = h, append(f.payload[:0], payload...), nil, false
	return f
}

func (l *lane) free(n *network, f *frame) {
	if cap(f.payload) > maxKept {
		f.payload = nil
	}
	if f == &l.own {
		l.ownInUse = false
	} else {
		f.next, n.unused = n.unused, f
	}
}
