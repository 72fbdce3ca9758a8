package pml

import (
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/typemap"
)

// A Mode says what a request does.
type Mode uint8

// The modes of a request.
const (
	Send     Mode = iota // completes once Buf may be reused
	Ssend                // completes once a receive has matched it, too
	Receive              // fills Buf
	Allocate             // replaces Buf with a new one that holds the message
	Borrow               // like Receive, but may replace Buf with the sender's until Return
	Probe                // waits for a message and leaves it there
	Peek                 // like Probe, but completes at once; Size is -1 if there is none
	Task                 // is completed by the runtime, and never reaches a matcher
	Combine              // likewise, by the rank that combines the contributions to a collective
	Access               // by package osc, once an operation on a window has taken effect
	Lock                 // likewise, once the lock of a window is granted
	Go                   // by a goroutine of the user's, once its function has returned
)

// A Request is one operation in flight. Its owner sets the fields above Got
// and starts it. From then until Done, it belongs to the actor of the rank that
// receives; afterwards the owner may read the outcome and use it again.
type Request struct {
	Mode     Mode
	Envelope Envelope
	Buf      []byte
	Map      *typemap.Map // where in Buf the data lies, or nil if that is all of it
	Count    int          // elements in the message: the sender's to set, the receiver's to read

	// Duplex marks a send whose owner receives as much at the same time. It
	// does not help with the copy, which would only move lines between caches.
	Duplex bool
	// Awaited marks a request whose owner stays in the library until it is done. The owner may also set
	// it later: on a receive while it may use the matcher, and on a send through Link.Await.
	Awaited bool

	Got  Envelope // of the message that matched
	Size int      // of that message in bytes, which may exceed Room
	Err  error

	// Owner can say what the request is for. Prepare leaves it alone.
	Owner Owner

	room  int
	state atomic.Uint32
	hooks atomic.Pointer[hook] // if the state is observed; completed, once done
	loan  int32                // one more than its index in Loans, or 0

	nextPosted *Request      // a receive's successor in the posted queue
	node       node[Request] // or its place in the table
	order      uint64        // and when it was posted
	entry      *pendingEntry // its places in the matcher's pendingIndex, if that exists
	unexpected *Message      // a send's RTS, while no receive has matched it
	serial     uint64        // of a send's RTS to another process
	remote     *incoming     // if the request stands in for a send of another process
	peer       *Request      // the send whose buffer a receive is copying or has borrowed

	transfer transfer                // of a receive
	copying  atomic.Pointer[Request] // the receive whose transfer could use help
}

// The states of a request. Most complete unobserved, and an atomic operation on
// a word is one instruction where that on a pointer is two calls.
const (
	pending uint32 = iota
	finished
	observed // it stays so, and the list of hooks says whether it is done
)

// Prepare readies a new or finished request for another operation. No other goroutine may be using it.
func (r *Request) Prepare(mode Mode, buf []byte) { r.PrepareData(mode, typemap.Contiguous(buf)) }

// PrepareData is Prepare for a buffer that need not be contiguous.
func (r *Request) PrepareData(mode Mode, data typemap.Buffer) {
	r.Mode, r.Buf, r.Map, r.room, r.Duplex, r.Awaited, r.Err = mode, data.Bytes, data.Map, data.Size(), false, false, nil
	r.state, r.hooks = atomic.Uint32{}, atomic.Pointer[hook]{}
}

func (r *Request) data() typemap.Buffer { return typemap.Buffer{Bytes: r.Buf, Map: r.Map} }

// IsSend reports whether the mode is Send or Ssend.
func (r *Request) IsSend() bool { return r.Mode <= Ssend }

// Room returns the bytes of data that the request was prepared with. Unlike Buf, it may be read
// while the request is in flight.
func (r *Request) Room() int { return r.room }

// Done reports whether the request has completed.
func (r *Request) Done() bool { return r.state.Load() == finished || r.hooks.Load() == completed }

// Complete ends the request with err and tells its observers. The owner may
// reuse it at once, so the caller must not touch it again.
func (r *Request) Complete(err error) {
	r.Err = err
	if !r.state.CompareAndSwap(pending, finished) {
		r.tell(err)
	}
}

// finishSend completes a send that a matcher has finished with.
func (r *Request) finishSend(err error) {
	if r.remote != nil {
		r.remote.finish(err)
	} else {
		r.Complete(err)
	}
}

// Return ends the loan of a completed Borrow, if it took one, which completes
// the send.
func (r *Request) Return() {
	if send := r.peer; send != nil {
		r.peer = nil
		send.Complete(nil)
	}
}
