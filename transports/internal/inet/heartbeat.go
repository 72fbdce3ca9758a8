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
			for _, c := range e.channels() {
				c.tick()
			}
		}
	}
}

// tick sends a heartbeat, or loses a peer that has been silent for too long.
func (c *channel) tick() {
	c.mu.Lock()
	if c.err != nil || c.socket == nil && c.stopDial == nil {
		c.mu.Unlock()
		return
	}
	silent := c.detector.Tick(c.socket != nil && !c.endpoint.hungUp.Load() && c.socket.behind())
	switch {
	case silent && c.socket == nil:
		c.unlock(silence(fmt.Sprintf("no connection to %v within the timeout of %v: "+
			"the peer is stopped, cut off or out of descriptors", c.rail.ways, c.module.Timeout)))
	case silent:
		c.unlock(silence(fmt.Sprintf("the peer is silent, with a timeout of %v", c.module.Timeout)))
	case c.socket != nil && c.queue.empty():
		c.queue.frames = appendPrefix(c.queue.frames, heartbeat, transports.Header{}, 0)
		c.pushAndUnlock()
	default:
		c.mu.Unlock()
	}
}
