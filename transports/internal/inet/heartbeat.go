package inet

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

// A silence is the loss of a peer that, unlike one that hangs up, may still run.
type silence string

func (s silence) Error() string { return string(s) }

func (silence) Is(target error) bool { return target == os.ErrDeadlineExceeded }

func (m *module) keepTime() {
	ticker := time.NewTicker(m.Timeout / liveness.Ticks)
	defer ticker.Stop()
	var endpoints []*endpoint
	for {
		select {
		case <-m.ctx.Done():
			return
		case <-ticker.C:
		}
		m.mu.Lock()
		endpoints = slices.AppendSeq(endpoints[:0], maps.Values(m.endpoints))
		m.mu.Unlock()
		for _, e := range endpoints {
			e.tick()
		}
	}
}

// tick sends a heartbeat, or loses a peer that has been silent for too long.
func (e *endpoint) tick() {
	e.mu.Lock()
	if e.err != nil || e.socket == nil && e.stopDial == nil {
		e.mu.Unlock()
		return
	}
	silent := e.detector.Tick(e.socket != nil && e.socket.behind())
	switch {
	case silent && e.socket == nil:
		e.unlock(silence(fmt.Sprintf("no connection to %v within the timeout of %v: "+
			"the peer is stopped, cut off or out of descriptors", e.rail.ways, e.module.Timeout)))
	case silent:
		e.unlock(silence(fmt.Sprintf("the peer is silent, with a timeout of %v", e.module.Timeout)))
	case e.socket != nil && e.queue.empty():
		e.queue.frames = appendPrefix(e.queue.frames, heartbeat, transports.Header{}, 0)
		e.pushAndUnlock()
	default:
		e.mu.Unlock()
	}
}
