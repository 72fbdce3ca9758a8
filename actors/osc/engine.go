package osc

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Host is the process that an engine is in. None of its methods waits for another.
type Host interface {
	// AfterFailure calls then once the process knows that a rank has failed, or its job has.
	AfterFailure(rank int, then func())
	// IsDead reports whether another process is known to run no more.
	IsDead(process int) bool
	// IsAborted reports whether the job has failed.
	IsAborted() bool
	// BackOff lets others run, for longer as the caller's attempts at something grow.
	BackOff(attempts int)
}

// An Engine is the windows of one process, and its one-sided links to the others.
type Engine struct {
	host    Host
	process int
	links   []Link  // by process
	owners  []int32 // the process of each rank of the world
	closed  atomic.Bool

	mu      sync.RWMutex
	windows map[pml.Context]*Window
}

// NewEngine returns that of a process, which has a nil link to itself. Up to credit bytes of
// writes to each other process may be waiting in a transport's queue.
func NewEngine(host Host, process int, links []*pml.Link, credit int64) *Engine {
	e := &Engine{host: host, process: process, links: make([]Link, len(links)), windows: make(map[pml.Context]*Window)}
	for i, wire := range links {
		e.links[i].init(e, wire, credit)
	}
	return e
}

// Connect says which process each rank of the world is in, before any rank runs.
func (e *Engine) Connect(owners []int32) { e.owners = owners }

// Link returns the one to another process.
func (e *Engine) Link(process int) *Link { return &e.links[process] }

// Serve lets other processes reach a window whose parts in this one are set.
func (e *Engine) Serve(w *Window) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.windows[w.ID] = w
}

// Release is that of the window with an id. It reports false if the engine serves none.
func (e *Engine) Release(id pml.Context) bool {
	w := e.window(id)
	if w != nil {
		w.Release()
	}
	return w != nil
}

// Lacks reports whether the engine serves no window with an id.
func (e *Engine) Lacks(id pml.Context) bool { return e.window(id) == nil }

// window returns nil for one that has been released.
func (e *Engine) window(id pml.Context) *Window {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.windows[id]
}

func (e *Engine) forget(w *Window) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.windows, w.ID)
}

func (e *Engine) list() []*Window {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.Collect(maps.Values(e.windows))
}

// Close releases the windows that are left, once no rank of the job runs and before the transports close.
func (e *Engine) Close() {
	e.closed.Store(true)
	for _, w := range e.list() {
		w.Release()
	}
}
