package transporttest

import (
	"bytes"
	"sync"
	"testing"

	"github.com/mpigo/mpigo/transports"
)

func testWireUp(t *testing.T, transport transports.Transport) {
	if transport.Name() == "" {
		t.Error("the transport has no name")
	}
	const n = 3
	j := start(t, transport, n)
	for i, p := range j.processes {
		for m, module := range p.modules {
			info := module.Info()
			if info.EagerLimit < transports.MinEagerLimit || info.Latency < 0 || info.Bandwidth < 0 || info != module.Info() {
				t.Errorf("Info is %+v, and then %+v", info, module.Info())
			}
			if bytes.Contains(module.Card(), p.config.Secret) {
				t.Error("the card holds the secret")
			}
			if reach := p.reaches[m]; reach.Reached != nil {
				checkReach(t, reach, n)
			}
		}
		for peer := range n {
			if j.path(i, peer) != nil && j.path(peer, i) == nil {
				t.Errorf("process %d reaches %d, which does not reach it", i, peer)
			}
		}
	}
}

func checkReach(t *testing.T, reach transports.Reach, n int) {
	if len(reach.Endpoints) != n || len(reach.Declined) != n {
		t.Fatalf("%d peers have %d endpoints and %d reasons", n, len(reach.Endpoints), len(reach.Declined))
	}
	for i := range n {
		if reached := reach.Reached.Test(uint(i)); reached != (reach.Endpoints[i] != nil) || reached != (reach.Declined[i] == nil) {
			t.Errorf("peer %d: reached is %t, with endpoint %T and reason %v", i, reached, reach.Endpoints[i], reach.Declined[i])
		}
	}
}

// sizesTo returns every small size from least, and those around each power of two, up to most.
func sizesTo(least, most int) []int {
	var sizes []int
	for size := least; size < 200; size++ {
		sizes = append(sizes, size)
	}
	for size := 256; size < most; size *= 2 {
		sizes = append(sizes, size-1, size, size+1)
	}
	return append(sizes, most-1, most)
}

// Each frame is awaited, so none is pushed out by the next. Nobody polls.
func testSizes(t *testing.T, transport transports.Transport) {
	there, _ := pair(t, transport)
	for i, size := range sizesTo(0, there.eagerLimit()) {
		there.send(0, i, size)
		there.expect(i+1, 0)
	}
}

// mixedSize is mostly small, and now and then as large as every transport takes.
func mixedSize(i int) int {
	if i%16 == 15 {
		return transports.MinEagerLimit - i%61
	}
	return i % 97
}

func testOrder(t *testing.T, transport transports.Transport) {
	there, _ := pair(t, transport)
	const frames = 10_000
	for i := range frames {
		there.send(0, i, mixedSize(i))
	}
	there.expect(frames, 0)
}

func testPayloadNotKept(t *testing.T, transport transports.Transport) {
	there, _ := pair(t, transport)
	const frames, streams = 2000, 8
	buf := make([]byte, transports.MinEagerLimit)
	for i := range frames {
		h := header(0, i, len(buf))
		copy(buf, payload(h))
		if err := there.endpoint.Send(h, buf); err != nil {
			t.Fatalf("Send: %v", err)
		}
		clear(buf)
	}
	for i := range streams {
		h := header(0, i, 1<<20)
		data := bytes.Clone(payload(h))
		there.streamFrom(h, data, func() { clear(data) })
	}
	there.expect(frames, streams)
}

// What is sent is far more than any socket or ring holds.
func testStalledReceiver(t *testing.T, transport transports.Transport) {
	there, _ := distantPair(t, transport)
	const frames, streams = 4096, 4
	hold, held, resume := there.gate()
	there.inbox.hook(hooks{frame: hold})
	there.send(1, 0, 0)
	there.await("the first frame", held)
	for i := range frames {
		there.send(0, i, transports.MinEagerLimit)
		if i%(frames/streams) == 0 {
			there.stream(transports.MaxStream, nil)
		}
	}
	resume()
	there.expect(1+frames, streams)
}

func testConcurrentSenders(t *testing.T, transport transports.Transport) {
	there, _ := pair(t, transport)
	const senders, frames = 8, 500
	// Lane 0 is shared under a lock: order holds between goroutines, too.
	var mu sync.Mutex
	var shared int
	var all sync.WaitGroup
	for lane := 1; lane <= senders; lane++ {
		all.Go(func() {
			for i := range frames {
				there.send(lane, i, mixedSize(i))
				mu.Lock()
				there.send(0, shared, 8)
				shared++
				mu.Unlock()
			}
			there.stream(100_000, nil)
		})
	}
	all.Wait()
	there.expect(2*senders*frames, senders)
}

func testAllStartAtOnce(t *testing.T, transport transports.Transport) {
	const rounds, n, frames = 10, 3, 100
	for range rounds {
		j := start(t, transport, n)
		var paths []*path
		for i := range n * n {
			if p := j.path(i/n, i%n); p != nil {
				paths = append(paths, p)
			}
		}
		var all sync.WaitGroup
		gun := make(chan struct{})
		for _, p := range paths {
			all.Go(func() {
				<-gun
				for i := range frames {
					p.send(0, i, mixedSize(i))
				}
				p.stream(50_000, nil)
			})
		}
		close(gun)
		all.Wait()
		for _, p := range paths {
			p.expect(frames, 1)
		}
		j.close()
	}
}

// rally has each inbox answer from within Send, until each has had that many frames.
func rally(there, back *path, frames int) {
	answer := hooks{frame: func(h transports.Header) error {
		switch number := int(h[1]); {
		case h[0] == 0:
			back.send(1, number, mixedSize(number))
		case number+1 < frames:
			there.send(0, number+1, 8)
		}
		return nil
	}}
	there.inbox.hook(answer)
	back.inbox.hook(answer)
	there.send(0, 0, 8)
	if back == there {
		frames *= 2
	}
	there.expect(frames, 0)
	back.expect(frames, 0)
}

func testSendFromInbox(t *testing.T, transport transports.Transport) {
	there, back := pair(t, transport)
	rally(there, back, 200)
}
