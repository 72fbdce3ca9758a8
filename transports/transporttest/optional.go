package transporttest

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/mpigo/mpigo/transports"
)

// pollers returns those of the job's modules that are Pollers, and skips the case if none is.
func (j *job) pollers() (all []transports.Poller) {
	for _, p := range j.processes {
		for _, module := range p.modules {
			if poller, can := module.(transports.Poller); can {
				all = append(all, poller)
			}
		}
	}
	if all == nil {
		j.Skip("no module is a Poller")
	}
	return all
}

// poll has two goroutines poll every module, until stop.
func (j *job) poll() (stop func()) {
	pollers := j.pollers()
	var stopped atomic.Bool
	var all sync.WaitGroup
	for range 2 {
		all.Go(func() {
			for ; !stopped.Load(); runtime.Gosched() {
				for _, p := range pollers {
					p.Poll()
				}
			}
		})
	}
	stop = func() {
		stopped.Store(true)
		all.Wait()
	}
	j.Cleanup(stop)
	return stop
}

func testPoll(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	const rallied, frames, streams = 100, 2000, 4
	stop := there.poll()
	rally(there, back, rallied)
	there.inbox.hook(hooks{})
	for i := range frames {
		there.send(2, i, mixedSize(i))
		if i%(frames/streams) == 0 {
			there.stream(transports.MaxStream, nil)
		}
	}
	there.expect(rallied+frames, streams)

	// The module takes over by itself when polling ends.
	stop()
	there.send(2, frames, 8)
	there.stream(transports.MaxStream, nil)
	there.expect(rallied+frames+1, streams+1)

	deadline := time.Now().Add(patience)
	for _, p := range there.pollers() {
		for p.Poll() {
			if time.Now().After(deadline) {
				t.Fatal("Poll keeps reporting work on an idle module")
			}
		}
	}
}

func testPollDuringClose(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	there.poll()
	greet(there, back)
	backlog(there)
	backlog(back)
	there.receiver.close()
	back.awaitLoss()
	there.awaitDone()
	back.awaitDone()
}

// A rank polls, gives up and watches; the frame that wakes it ends the Watch.
func testWatch(t *testing.T, transport transports.Transport) {
	there, _ := distantPair(t, transport)
	pollers := there.pollers()
	there.inbox.hook(hooks{frame: func(transports.Header) error {
		for _, p := range pollers {
			p.Unwatch()
		}
		return nil
	}})
	for i := range 200 {
		for _, p := range pollers {
			p.Poll()
			p.Watch()
		}
		there.send(0, i, mixedSize(i))
		there.expect(i+1, 0)
	}
}

func testReadMemory(t *testing.T, transport transports.Transport) {
	there, back := distantPair(t, transport)
	greet(there, back)
	reader, can := there.endpoint.(transports.MemoryReader)
	if !can || !reader.ReadsMemory() {
		t.Skip("the endpoint does not read memory")
	}
	src := bytes.Clone(noise())
	var pinner runtime.Pinner
	pinner.Pin(&src[0])
	defer pinner.Unpin()
	address := uint64(uintptr(unsafe.Pointer(&src[0])))

	for _, size := range []int{1, 4097, len(src) - 3} {
		dst := make([]byte, size)
		if err := reader.ReadMemory(dst, address+3); err != nil || !bytes.Equal(dst, src[3:][:size]) {
			t.Errorf("ReadMemory of %d bytes gives the wrong ones, or fails: %v", size, err)
		}
	}
	there.receiver.close()
	if reader.ReadMemory(make([]byte, 8), address) == nil {
		t.Error("ReadMemory succeeds although the peer's module is closed")
	}
}
