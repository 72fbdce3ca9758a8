package transporttest

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/transports"
)

// An inbox checks and counts what one process gets from another.
type inbox struct {
	process        *process
	frames, placed atomic.Int64 // those that came whole
	lost           atomic.Pointer[error]
	sending        atomic.Int32 // calls of Send in progress

	mu      sync.Mutex
	hooks   hooks
	next    map[uint64]uint64 // by lane
	placing map[transports.Header][]byte
}

// hooks are a case's own part in the calls to an inbox. Each may be nil.
type hooks struct {
	frame, place func(transports.Header) error
	placed       func(transports.Header)
}

var errNonsense = errors.New("transporttest: the frame makes no sense")

func (in *inbox) hook(h hooks) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.hooks = h
}

// enter begins every call from the transport.
func (in *inbox) enter(method string) hooks {
	if in.process.closed.Load() {
		in.errorf("%s is called after Close has returned", method)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.hooks
}

func (in *inbox) errorf(format string, args ...any) {
	in.process.job.Errorf(format, args...)
	in.process.job.signal()
}

func (in *inbox) intact(h transports.Header, size int) bool {
	if h != header(int(h[0]), int(h[1]), size) {
		in.errorf("header %x with %d bytes was never sent", h, size)
		return false
	}
	return true
}

func (in *inbox) Send(h transports.Header, data []byte) error {
	hooks := in.enter("Send")
	defer in.process.job.signal()
	// Within a process the endpoint may be the inbox, which has as many callers.
	own := in == in.process.inboxes[in.process.config.Process]
	if in.sending.Add(1) > 1 && !own {
		in.errorf("one endpoint's frames reach Send at the same time")
	}
	defer in.sending.Add(-1)
	if !in.intact(h, len(data)) {
		return errNonsense
	}
	if !bytes.Equal(data, payload(h)) {
		in.errorf("frame %d of lane %d, %d bytes, has the wrong payload", h[1], h[0], len(data))
	}
	in.mu.Lock()
	want := in.next[h[0]]
	in.next[h[0]] = h[1] + 1
	in.mu.Unlock()
	if h[1] != want {
		in.errorf("lane %d has frame %d in place of %d", h[0], h[1], want)
	}
	defer in.frames.Add(1)
	if hooks.frame != nil {
		return hooks.frame(h)
	}
	return nil
}

func (in *inbox) Stream(h transports.Header, data []byte, done func(error)) {
	dst, err := in.Place(h, len(data))
	if err == nil {
		in.Placed(h, copy(dst, data), nil)
	}
	done(err)
}

func (in *inbox) Place(h transports.Header, size int) ([]byte, error) {
	hooks := in.enter("Place")
	if !in.intact(h, size) {
		return nil, errNonsense
	}
	if hooks.place != nil {
		if err := hooks.place(h); err != nil {
			return nil, err
		}
	}
	dst := make([]byte, size)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.placing[h] = dst
	return dst, nil
}

func (in *inbox) Placed(h transports.Header, size int, err error) {
	hooks := in.enter("Placed")
	in.mu.Lock()
	dst, open := in.placing[h]
	delete(in.placing, h)
	in.mu.Unlock()
	switch {
	case !open:
		in.errorf("Placed for stream %d follows no Place, or comes twice", h[1])
	case err != nil:
	case size != len(dst) || !bytes.Equal(dst, payload(h)):
		in.errorf("stream %d of %d bytes is placed as %d, or with the wrong payload", h[1], len(dst), size)
	default:
		if hooks.placed != nil {
			hooks.placed(h)
		}
		in.placed.Add(1)
		in.process.job.signal()
	}
	clear(dst) // so that the race detector sees a module that still uses it
}

func (in *inbox) Lost(err error) {
	in.enter("Lost")
	if err == nil {
		in.errorf("Lost gives no reason")
	}
	in.lost.CompareAndSwap(nil, &err)
	in.process.job.signal()
}

func (in *inbox) checkAllPlaced() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if n := len(in.placing); n > 0 {
		in.errorf("Close has returned with %d calls of Place that are not Placed", n)
	}
}
