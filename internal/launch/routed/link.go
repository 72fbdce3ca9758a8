package routed

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/queue"
)

const (
	everyone = -1
	// beats is the number of heartbeats in a timeout.
	beats = liveness.Ticks
	// A parent gets this many more, so that Root hears of a silent member before
	// the members beyond it give up and seem to be the cause.
	parentBeats = 3
)

// A frame without a body is a heartbeat.
type frame struct {
	From, To int
	Body     any
	Paused   bool // the member that wrote it may now fall silent
}

// A link is the connection to one neighbour.
type link struct {
	router  *Router
	peer    int
	outbox  *queue.Queue[frame]
	excused atomic.Bool

	once  sync.Once
	ended chan struct{}
}

func newLink(r *Router, peer int) *link {
	return &link{router: r, peer: peer, outbox: queue.New[frame](), ended: make(chan struct{})}
}

func (l *link) send(f frame) {
	select {
	case <-l.ended:
	default:
		l.outbox.Put(f)
	}
}

// end reports the first reason, unless that is nil.
func (l *link) end(reason error) {
	l.once.Do(func() {
		close(l.ended)
		if reason != nil {
			l.router.lost(l, reason)
		}
	})
}

func (l *link) run(conn io.ReadWriteCloser) {
	defer conn.Close() //nolint:errcheck // the link has ended
	reader := &liveness.Reader{Source: conn}
	go func() { l.end(broken(l.read(reader))) }()
	go func() { l.end(broken(l.write(conn))) }()
	ticker := time.NewTicker(l.router.timeout / beats)
	defer ticker.Stop()
	detector := liveness.Detector{Limit: beats}
	if l == l.router.parent {
		detector.Limit += parentBeats
	}
	for {
		select {
		case <-l.ended:
			return
		case <-ticker.C:
			silent := detector.Tick(reader.Alive() || l.excused.Load())
			if silent {
				l.end(fmt.Errorf("it has been silent for %v (peer_timeout)", l.router.timeout))
			}
		}
	}
}

func broken(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("its daemon has closed the connection")
	}
	return fmt.Errorf("the connection to its daemon broke: %w", err)
}

func (l *link) read(conn io.Reader) error {
	decoder := gob.NewDecoder(conn)
	for {
		var f frame
		if err := decoder.Decode(&f); err != nil {
			return err
		}
		l.excused.Store(f.Paused)
		if f.Body != nil {
			l.router.route(f)
		}
	}
}

func (l *link) write(conn io.Writer) error {
	encoder := gob.NewEncoder(conn)
	heartbeat := time.NewTicker(l.router.timeout / beats)
	defer heartbeat.Stop()
	for {
		var f frame
		select {
		case <-l.ended:
			return io.ErrClosedPipe
		case <-heartbeat.C:
		case <-l.outbox.Ready():
			f = l.outbox.Take()
		}
		f.Paused = l.router.paused.Load()
		if err := encoder.Encode(f); err != nil {
			return err
		}
	}
}
