package liveness

import (
	"io"
	"sync/atomic"
)

// A Reader counts the ticks for which the other end of a connection has been
// silent. Any byte is a sign of life, since a long frame holds heartbeats back.
// Only a Read that waits counts: at other times heartbeats may lie unread.
//
// One goroutine may call Read while another calls Tick.
type Reader struct {
	source io.Reader
	// waited is 0 outside Read, and within it one more than the ticks so far.
	waited atomic.Int64
}

// NewReader returns a Reader of source.
func NewReader(source io.Reader) *Reader { return &Reader{source: source} }

func (r *Reader) Read(p []byte) (int, error) {
	r.waited.Store(1)
	defer r.waited.Store(0)
	return r.source.Read(p)
}

// Tick counts a tick, and returns how many have passed since the last byte.
func (r *Reader) Tick() (missed int) {
	waited := r.waited.Load()
	if waited == 0 || !r.waited.CompareAndSwap(waited, waited+1) {
		return 0
	}
	return int(waited)
}
