package routed

import (
	"encoding/gob"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// A Message is what a Router delivers.
type Message struct {
	From int
	Body any // of a type that is registered with encoding/gob
}

// Lost says that a member is out of reach, and with it all beyond it. Root gets
// it for any member, and the others for their parent.
type Lost struct {
	Member int
	Reason string
}

func init() { gob.Register(Lost{}) }

// A Router is one member's part of the tree.
//
// Messages from one member to another keep their order. No method waits and no
// link stops reading, so nothing is held up behind a slow receiver; whoever
// sends in bulk must wait for that receiver's answers.
type Router struct {
	self     int
	timeout  time.Duration
	deliver  func(Message)
	branches []Branch
	parent   *link         // nil at Root
	links    map[int]*link // by neighbour
	paused   atomic.Bool
}

// NewRouter returns the router of member self, to which a neighbour is lost
// after timeout of silence. Any goroutine may call deliver, which must not block.
func NewRouter(tree Tree, self int, timeout time.Duration, deliver func(Message)) *Router {
	r := &Router{self: self, timeout: timeout, deliver: deliver, branches: tree.Branches(self), links: make(map[int]*link)}
	if self != Root {
		r.parent = newLink(r, tree.Parent(self))
		r.links[r.parent.peer] = r.parent
	}
	for _, b := range r.branches {
		r.links[b.Child] = newLink(r, b.Child)
	}
	return r
}

// Branches returns those that start at this member.
func (r *Router) Branches() []Branch { return r.branches }

// Attach takes over the connection to a neighbour that has proved itself, and
// sends what has waited for it. The channel closes when the connection has ended.
func (r *Router) Attach(neighbour int, conn io.ReadWriteCloser) <-chan struct{} {
	l := r.links[neighbour]
	go l.run(conn)
	return l.ended
}

// Send sends a message to one member.
func (r *Router) Send(to int, body any) { r.route(frame{From: r.self, To: to, Body: body}) }

// Broadcast sends a message to all descendants, once over each link.
func (r *Router) Broadcast(body any) { r.spread(frame{From: r.self, To: everyone, Body: body}) }

func (r *Router) spread(f frame) {
	for _, b := range r.branches {
		r.links[b.Child].send(f)
	}
}

func (r *Router) route(f frame) {
	if f.To == everyone {
		r.spread(f)
	}
	if f.To == everyone || f.To == r.self {
		r.deliver(Message{f.From, f.Body})
	} else if i := slices.IndexFunc(r.branches, func(b Branch) bool { return b.Members.Test(uint(f.To)) }); i >= 0 {
		r.links[r.branches[i].Child].send(f)
	} else if r.parent != nil {
		r.parent.send(f)
	}
}

// Pause tells the neighbours, ahead of any later message, whether to excuse
// this member's silence, as they must while its process is stopped.
func (r *Router) Pause(paused bool) {
	r.paused.Store(paused)
	for _, l := range r.links {
		l.send(frame{})
	}
}

// Close breaks all connections, and drops what has not been written.
func (r *Router) Close() {
	for _, l := range r.links {
		l.end(nil)
	}
}

func (r *Router) lost(l *link, reason error) {
	to := Root
	if l == r.parent {
		to = r.self
	}
	r.Send(to, Lost{l.peer, reason.Error()})
}
