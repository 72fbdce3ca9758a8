package extension

import "io"

// An RDMAModule lets its peers read and write this process's memory without its help.
type RDMAModule interface {
	// Expose opens b, which is not empty, to them until the region is closed. That must come
	// before the module's Close. It reports false if it cannot, and the bytes then travel in frames.
	Expose(b []byte) (start RemoteAddress, region io.Closer, ok bool)
}

// A RemoteAddress is a place in exposed memory. Adding to Address moves it by as many bytes.
type RemoteAddress struct {
	Module  uint64 // tells apart those of one process
	Address uint64
	Key     uint64
}

// An RDMAEndpoint leads to an RDMAModule. Like Stream, Write and Read never wait, take 1 to
// transports.MaxStream bytes, and are in no order with anything else. Each calls done exactly once, when
// it has taken effect and no longer needs the slice; with an error if the peer is lost or the module closed.
type RDMAEndpoint interface {
	// PeerModule returns the Module of the addresses that it takes.
	PeerModule() uint64
	Write(src []byte, to RemoteAddress, done func(error))
	Read(dst []byte, from RemoteAddress, done func(error))
}
