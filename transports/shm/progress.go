//go:build linux

package shm

import (
	"runtime"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

var _ extension.DirectPoller = (*module)(nil)

// A forwarder is the receiver that gives each frame to its sender's inbox.
type forwarder module

// Take implements extension.Receiver.
func (f *forwarder) Take(process int, h *transports.Header, payload []byte) (more bool, err error) {
	return true, f.config.Sink.From(process).Send(*h, payload)
}

// Begin implements extension.Receiver.
func (*forwarder) Begin(int, *transports.Header, int) extension.Arrival { return nil }

// Poll implements transports.Poller.
func (m *module) Poll() bool { return m.PollFor((*forwarder)(m)) }

// PollFor implements extension.DirectPoller.
func (m *module) PollFor(r extension.Receiver) (busy bool) {
	if !m.polled.Load() {
		m.polled.Store(true)
	}
	for p := range m.activePeers() {
		switch {
		case p.in.ready() && p.in.take():
			p.receive(r)
			busy = true
		case p.in.begun() && p.in.take():
			busy = p.receiveBegun(r) || busy
		case p.out.transfer.open() && p.writeNext():
			busy = true
		}
		if p.backlog.pending.Load() && p.backlog.mu.TryLock() {
			busy = p.flushAndUnlock() || busy
		}
	}
	runtime.KeepAlive(m)
	return busy
}

var _ extension.AssistedPoller = (*module)(nil)

// Assist implements extension.AssistedPoller.
func (m *module) Assist() {
	m.sweep()
	runtime.KeepAlive(m)
}

// Watch implements transports.Poller.
func (m *module) Watch() {
	if m.watchers.Add(1) != 1 {
		return
	}
	m.arm()
	for range m.activePeers() { // arm has left only those with something to do
		m.bell.wake()
		break
	}
	runtime.KeepAlive(m)
}

// Unwatch implements transports.Poller. The doorbell stays armed until the background
// goroutine next wakes, as that may be relying on it.
func (m *module) Unwatch() { m.watchers.Add(-1) }
