//go:build linux

package shm

import (
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/abstract"
)

// An endpoint is the way to one process. There is one for every process of the
// host, so all that is large is in its peer, which is made on first use.
type endpoint struct {
	direct     atomic.Pointer[peer] // while Send may push: it is attached, and has no queued frames or error
	eagerLimit int

	module  *module
	process int
	fifo    int // the process's, in our segment
	name    abstract.Name
	pid     int32 // as on its card

	// These are stored under mu.
	made     atomic.Pointer[peer]
	unwanted atomic.Bool
	mu       sync.Mutex
}

// use returns the peer. One that is made after the endpoint's release has ended already.
func (e *endpoint) use() *peer {
	if p := e.made.Load(); p != nil {
		return p
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.made.Load() == nil {
		p := newPeer(e)
		if e.unwanted.Load() {
			p.giveUp(errReleased)
		}
		e.made.Store(p)
	}
	return e.made.Load()
}

// release returns the peer, if there is one, without waiting for its end.
func (e *endpoint) release(cause error) *peer {
	e.mu.Lock()
	e.unwanted.Store(true)
	p := e.made.Load()
	e.mu.Unlock()
	if p != nil {
		p.giveUp(cause)
	}
	return p
}

// released reports whether Close or DelProcs has been called for the endpoint.
func (e *endpoint) released() bool { return e.module.ctx.Err() != nil || e.unwanted.Load() }
