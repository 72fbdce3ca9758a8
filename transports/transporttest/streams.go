package transporttest

import (
	"testing"

	"github.com/mpigo/mpigo/transports"
)

func testStreamsAmongFrames(t *testing.T, transport transports.Transport) {
	there, back := pair(t, transport)
	paths := []*path{there}
	if back != there {
		paths = append(paths, back)
	}
	sizes := sizesTo(1, transports.MaxStream)
	for i, size := range sizes {
		for _, p := range paths {
			p.stream(size, nil)
			p.send(0, i, mixedSize(i))
		}
	}
	for _, p := range paths {
		p.expect(len(sizes), len(sizes))
	}
}

func testSendFromDone(t *testing.T, transport transports.Transport) {
	there, _ := pair(t, transport)
	const streams = 50
	var chain func(i int)
	chain = func(i int) {
		there.stream(1+i*i*200, func() {
			there.send(0, i, 8)
			if i+1 < streams {
				chain(i + 1)
			}
		})
	}
	chain(0)
	there.expect(streams, streams)
}

// A frame is answered with a stream, as in a rendezvous, and a stream with frames.
func testSendFromPlace(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	const streams = 20
	there.inbox.hook(hooks{frame: func(h transports.Header) error {
		if h[0] == 0 {
			back.stream(300_000, nil)
		}
		return nil
	}})
	back.inbox.hook(hooks{
		place: func(h transports.Header) error {
			there.send(int(h[1]), 0, 8)
			return nil
		},
		placed: func(h transports.Header) { there.send(int(h[1]), 1, 8) },
	})
	for i := range streams {
		there.send(0, i, 0)
	}
	back.expect(0, streams)
	there.expect(3*streams, 0)
}

// backlog starts more streams than any socket or ring holds.
func backlog(p *path) {
	for range 12 {
		p.stream(transports.MaxStream, nil)
	}
}

// holdPlace starts a backlog, and holds the receiver in its first Place until resume.
func holdPlace(p *path) (resume func()) {
	hold, held, resume := p.gate()
	p.inbox.hook(hooks{place: hold})
	backlog(p)
	p.await("Place", held)
	return resume
}

func testSenderClosesMidStream(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	resume := holdPlace(there)
	there.sender.close()
	if done, all := there.done.Load(), there.streams.Load(); done != all {
		t.Errorf("Close has returned with %d of %d streams done", done, all)
	}
	there.checkRefuses()
	resume()
	there.awaitLoss()
	if err := back.inbox.lost.Load(); err != nil {
		t.Errorf("a module's own Close is reported as Lost: %v", *err)
	}
}

func testReceiverClosesMidStream(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	holdPlace(there)()
	there.receiver.close()
	back.awaitLoss()
	there.checkRefuses()
}
