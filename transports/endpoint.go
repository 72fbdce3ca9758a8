package transports

// An Endpoint leads from one module to one peer. Any goroutine may call its
// methods at any time, also from within a call to an [Inbox] or a done function,
// so a module holds no lock that they need while it makes such a call. Neither
// method ever waits for the peer: what cannot go at once is queued. Either may
// call the done function of an earlier Stream, or the Inbox's Lost.
type Endpoint interface {
	// Send passes a frame to the Send of the peer's Inbox, after every frame for
	// which an earlier Send has returned. It does not keep payload. An error
	// means that the peer is lost or the module closed.
	Send(h Header, payload []byte) error
	// Stream copies payload, which is not empty, to where the Place of the peer's
	// Inbox says. It is in no order with other frames. It calls done exactly once,
	// possibly before it returns, when it no longer needs payload; with an error
	// if the peer is lost or the module closed.
	Stream(h Header, payload []byte, done func(error))
}

// A Sink is the runtime's end of a transport.
type Sink interface {
	// From returns the inbox for what a process sends, always the same one.
	From(process int) Inbox
}

// An Inbox takes what arrives from one peer. Its methods never wait for a peer.
// They may be called as soon as the module is open, from any goroutine, but one
// endpoint's frames must reach Send one at a time. A process's inbox for itself
// is the exception, which lets it be the endpoint of the transport self.
type Inbox interface {
	// The Endpoint's Send takes a frame. An error means that the frame makes no
	// sense, and Lost must follow. Only a transport that has
	// the payload whole has a use for Stream, which is Place, a copy and Placed.
	Endpoint
	// Place returns size bytes for the payload of a streamed frame, or an error
	// as Send does. Unless it fails, one call of Placed must follow.
	Place(h Header, size int) ([]byte, error)
	// Placed says that the module has finished with what Place returned: it is
	// full, or else err says why it never will be.
	Placed(h Header, size int, err error)
	// Lost says that nothing more can be exchanged with the peer, for any reason
	// but this module's own Close or DelProcs. Only the first call counts.
	Lost(err error)
}

// A Poller is a [Module] that a waiting rank can drive, which is faster than
// waking a goroutine. It must still make progress by itself, within a few
// milliseconds, when nobody polls, and use no processor time when it is idle.
type Poller interface {
	// Poll delivers some of what has arrived and sends some of what is queued, on
	// the caller's goroutine and without waiting. It reports whether it did any.
	// Many goroutines may call it at once, even during Close, but none from within
	// a call to an Inbox.
	Poll() bool
	// Watch says that a goroutine is about to sleep until something arrives.
	// While there have been more calls of it than of Unwatch, the module makes
	// progress without delay, including on what has arrived already.
	Watch()
	// Unwatch ends one Watch. It may be called from within a call to an Inbox.
	Unwatch()
}

// A MemoryReader is an [Endpoint] that can copy straight from the peer's memory.
type MemoryReader interface {
	// ReadsMemory reports whether ReadMemory is worth trying.
	ReadsMemory() bool
	// ReadMemory fills dst from an address that the peer has pinned. It succeeds
	// only if the peer's module was still open, and had not lost this process,
	// after the last byte was read. After an error the runtime has it streamed.
	ReadMemory(dst []byte, address uint64) error
}
