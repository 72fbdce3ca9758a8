package transporttest

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/transports"
)

// Every frame says what it must be: its header holds a lane, its number in that
// lane, its size and a check word, and they choose its payload from noise.
func header(lane, number, size int) transports.Header {
	return transports.Header{uint64(lane), uint64(number), uint64(size), ^uint64(lane+number+size) * 0x9e3779b97f4a7c15}
}

const noiseOffsets = 4093

var noise = sync.OnceValue(func() []byte {
	data := make([]byte, transports.MaxStream+noiseOffsets)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
})

func payload(h transports.Header) []byte { return noise()[h[3]%noiseOffsets:][:h[2]:h[2]] }

// A path is one direction between two processes.
type path struct {
	*job
	sender, receiver *process
	module           transports.Module
	endpoint         transports.Endpoint
	inbox            *inbox

	streams, done, failed atomic.Int64
}

// eagerLimit is capped for a transport that takes anything.
func (p *path) eagerLimit() int { return min(p.module.Info().EagerLimit, transports.MaxStream) }

// send sends a frame that must be accepted. The numbers in a lane count from 0.
func (p *path) send(lane, number, size int) {
	if err := p.try(lane, number, size); err != nil {
		p.Errorf("Send of frame %d of lane %d, %d bytes: %v", number, lane, size, err)
	}
}

func (p *path) try(lane, number, size int) error {
	h := header(lane, number, size)
	return p.endpoint.Send(h, payload(h))
}

// stream starts a stream, and has its done call then, unless that is nil.
func (p *path) stream(size int, then func()) {
	h := header(0, int(p.streams.Add(1)), size)
	p.streamFrom(h, payload(h), then)
}

func (p *path) streamFrom(h transports.Header, data []byte, then func()) {
	var called atomic.Bool
	p.endpoint.Stream(h, data, func(err error) {
		if called.Swap(true) {
			p.Errorf("done is called twice for stream %d", h[1])
		}
		if err != nil {
			p.failed.Add(1)
		}
		if then != nil {
			then()
		}
		p.done.Add(1)
		p.signal()
	})
}

// expect waits for that many frames and whole streams in all, with nothing amiss.
func (p *path) expect(frames, streams int) {
	p.Helper()
	in := p.inbox
	p.await("frames and streams to arrive", func() bool {
		return in.lost.Load() != nil ||
			in.frames.Load() >= int64(frames) && in.placed.Load() >= int64(streams) && p.done.Load() >= int64(streams)
	})
	if err := in.lost.Load(); err != nil {
		p.Fatalf("a live peer is lost: %v", *err)
	}
	if f, s, failed := in.frames.Load(), in.placed.Load(), p.failed.Load(); f != int64(frames) || s != int64(streams) || failed > 0 {
		p.Fatalf("got %d frames and %d streams, and %d failed; want %d and %d", f, s, failed, frames, streams)
	}
}

// awaitLoss waits until the receiver has lost the sender.
func (p *path) awaitLoss() {
	p.Helper()
	p.await("Lost", func() bool { return p.inbox.lost.Load() != nil })
}

// awaitDone waits until every stream is done, with or without an error.
func (p *path) awaitDone() {
	p.Helper()
	p.await("every done", func() bool { return p.done.Load() == p.streams.Load() })
}

// gate returns a hook that holds its callers until resume, or the end of the
// case, and a function that reports whether it has had one.
func (p *path) gate() (hold func(transports.Header) error, held func() bool, resume func()) {
	var called atomic.Bool
	open := make(chan struct{})
	resume = sync.OnceFunc(func() { close(open) })
	p.Cleanup(resume)
	return func(transports.Header) error {
		called.Store(true)
		p.signal()
		<-open
		return nil
	}, called.Load, resume
}

// checkRefuses checks an endpoint whose peer is lost or whose module is closed.
func (p *path) checkRefuses() {
	p.Helper()
	if p.try(0, 0, 0) == nil {
		p.Error("Send still succeeds")
	}
	p.awaitDone()
	failed := p.failed.Load()
	p.stream(1, nil)
	p.awaitDone()
	if p.failed.Load() == failed {
		p.Error("Stream still succeeds")
	}
}
