// Package control carries messages between the job actors of a job's processes, over the
// same links as MPI's messages. It also knows which processes are dead.
package control

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// An ID tells apart the channels of a job.
type ID uint8

// The channels. Messages on those below firstPassive can complete a call.
const (
	Failures ID = iota
	Agreement
	Hang
	Report
	ReceiptRequest
	Receipt
	LeftoverQuery
	LeftoverReply
	Trace
	Ping
	Pong
	channels

	firstPassive = Hang
)

// A Router is a process's end of all channels. Its state belongs to the job actor.
type Router struct {
	// Do has the job actor call a function, which must not block.
	Do      func(func())
	process int
	links   []*pml.Link // by process; nil for this one
	abort   func(error) // for the job actor to call

	died []chan struct{} // by process; any goroutine may wait for one to be closed

	handlers       [channels]func(from int, body []byte) error
	early          [channels][]func() // these read the messages that await their channel
	sent, received []int64            // by process, on the active channels
}

// NewRouter returns that of a process.
func NewRouter(process int, links []*pml.Link, do func(func()), abort func(error)) *Router {
	r := &Router{Do: do, process: process, links: links, abort: abort, sent: make([]int64, len(links)), received: make([]int64, len(links))}
	r.died = make([]chan struct{}, len(links))
	for i := range r.died {
		r.died[i] = make(chan struct{})
	}
	return r
}

// Deliver posts a message from a link to the job actor.
func (r *Router) Deliver(from int, id ID, body []byte) { r.Do(func() { r.read(from, id, body) }) }

// read ignores a process that counts as dead, whose last messages others may not have got.
func (r *Router) read(from int, id ID, body []byte) {
	switch {
	case id >= channels:
		r.abort(fmt.Errorf("process %d sent a control message on the unknown channel %d", from, id))
	case r.handlers[id] == nil:
		r.early[id] = append(r.early[id], func() { r.read(from, id, body) })
	case r.IsLive(from):
		if err := r.handlers[id](from, body); err != nil {
			r.abort(fmt.Errorf("process %d sent a malformed control message: %w", from, err))
		}
		if id < firstPassive {
			r.received[from]++
		}
	}
}

// MarkDead records the death of a process. Only the job actor may call it.
func (r *Router) MarkDead(process int) {
	if r.IsLive(process) {
		close(r.died[process])
	}
}

// IsLive reports whether the job actor has not heard that a process is dead.
func (r *Router) IsLive(process int) bool {
	select {
	case <-r.died[process]:
		return false
	default:
		return true
	}
}

// Live returns the processes that are, in rising order. The first coordinates
// what the job does as a whole.
func (r *Router) Live() (processes []int) {
	for p := range r.links {
		if r.IsLive(p) {
			processes = append(processes, p)
		}
	}
	return processes
}

// SentEager returns the live processes to which this one has sent an eager message.
func (r *Router) SentEager() []int {
	return slices.DeleteFunc(r.Live(), func(p int) bool { return p == r.process || !r.links[p].HasSentEager() })
}

// Balance is pml.Link.Balance for all live processes, with their control messages. Only the
// job actor may call it.
func (r *Router) Balance() (begun, ended int64) {
	for p, link := range r.links {
		if link != nil && r.IsLive(p) {
			b, e := link.Balance()
			begun, ended = begun+b+r.sent[p], ended+e+r.received[p]
		}
	}
	return begun, ended
}
