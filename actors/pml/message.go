package pml

import "github.com/mpigo/mpigo/internal/typemap"

// A Message is an eager message or an RTS on its way to a receive.
//
// It starts out transient: its payload is the sender's buffer or a mailbox's
// FIFO, valid for one call. A Pool makes a lasting copy when it has to wait.
type Message struct {
	Envelope Envelope
	Payload  []byte
	Map      *typemap.Map // of a transient Payload that is not contiguous
	Send     *Request     // of an RTS

	kept        bool
	placeholder bool         // for the RTS of a send that its rank's failure has cancelled; Send has only the cause
	places      [lists]place // in the unexpected queue
}
