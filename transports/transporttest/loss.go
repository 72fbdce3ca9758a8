package transporttest

import (
	"testing"
	"time"

	"github.com/mpigo/mpigo/transports"
)

// A shortTimeout is the Config.Timeout of the cases that wait for it, which are its methods.
type shortTimeout time.Duration

func (d shortTimeout) set(config *transports.Config) { config.Timeout = time.Duration(d) }

// greet exchanges frame 0 of lane 0, for a transport that connects on first use.
func greet(there, back *path) {
	there.send(0, 0, 8)
	there.expect(1, 0)
	back.send(0, 0, 8)
	back.expect(1, 0)
}

func (d shortTimeout) testQuietPeerIsKept(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport, d.set)
	greet(there, back)
	time.Sleep(time.Duration(d) * 3 / 2)
	for _, p := range []*path{there, back} {
		p.send(0, 1, 8)
		p.expect(2, 0)
	}
}

func testPeerCloses(t *testing.T, transport transports.Transport) {
	for closer := range 2 {
		there, back := distantPair(t, transport)
		greet(there, back)
		if closer == 1 {
			there, back = back, there
		}
		there.sender.close()
		there.awaitLoss()
		back.checkRefuses()
		there.checkRefuses()
		if err := back.inbox.lost.Load(); err != nil {
			t.Errorf("a module's own Close is reported as Lost: %v", *err)
		}
	}
}

func (d shortTimeout) testPeerClosesUnused(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport, d.set)
	there.receiver.close()
	_ = there.try(0, 0, 8) // it may be queued
	backlog(there)
	back.awaitLoss()
	there.checkRefuses()
}

func refuse(transports.Header) error { return errNonsense }

func testRefusedFrame(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	there.inbox.hook(hooks{frame: refuse})
	for i := range 10 {
		_ = there.try(0, i, 8) // the peer may be lost already
	}
	there.awaitLoss()
	back.checkRefuses()
	there.close()
	if n := there.inbox.frames.Load(); n != 1 {
		t.Errorf("%d frames are delivered, although the first was refused", n)
	}
}

func testRefusedPlace(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	there.inbox.hook(hooks{place: refuse})
	there.stream(transports.MaxStream, nil)
	there.awaitLoss()
	back.checkRefuses()
	there.close()
	there.awaitDone()
}

// Releasing one peer is no loss, and leaves the others as they were.
func testDelProcs(t *testing.T, transport transports.Transport) {
	j := start(t, transport, 3)
	released, kept := j.path(0, 1), j.path(0, 2)
	if released == nil {
		t.Skip("the transport reaches only its own process")
	}
	greet(released, j.path(1, 0))
	backlog(released)
	released.module.DelProcs([]transports.Endpoint{released.endpoint})
	greet(kept, j.path(2, 0))
	released.sender.close()
	if done, all := released.done.Load(), released.streams.Load(); done != all {
		t.Errorf("Close has returned with %d of %d streams done", done, all)
	}
	if err := j.path(1, 0).inbox.lost.Load(); err != nil {
		t.Errorf("a module's own DelProcs is reported as Lost: %v", *err)
	}
}

// A transport may decline the impostor at once, or lose it on first use.
func (d shortTimeout) testWrongSecret(t *testing.T, transport transports.Transport) {
	j := start(t, transport, 2, d.set, func(config *transports.Config) {
		if config.Process == 1 {
			config.Secret = []byte("the secret of some other job")
		}
	})
	for from := range 2 {
		if p := j.path(from, 1-from); p != nil {
			refused := p.try(0, 0, 8) != nil
			p.stream(100_000, nil)
			j.await("Lost", func() bool { return refused || p.sender.inboxes[1-from].lost.Load() != nil })
			p.awaitDone()
		}
	}
	j.close()
	for i, p := range j.processes {
		if in := p.inboxes[1-i]; in.frames.Load()+in.placed.Load() > 0 {
			t.Errorf("process %d got data from a peer with another secret", i)
		}
	}
}
