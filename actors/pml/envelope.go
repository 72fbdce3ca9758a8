package pml

import (
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
)

// Wildcards in the pattern of a receive. Package mpi publishes them, and says why
// they have these values.
const (
	AnySource = -1_111_111_111
	AnyTag    = -1_222_222_222
)

// Limits that follow from the width of an envelope's fields.
const (
	MaxRanks = 1 << 24
	MaxEager = 1 << 30
)

// A Kind says what a frame is.
type Kind uint8

// The kinds of frame. Link describes those that only pass between processes.
const (
	Eager Kind = iota // the payload is the message
	RTS               // ready to send: the message stays in the sender's buffer until it has matched
	withdrawal
	cts
	data
	fin
	credit
	revoke
	control
	OneSided // of package osc
	relayed  // not a frame: an eager message whose destination has been replaced by its process of origin
)

// A Signature is a digest of what a message holds. A point-to-point message
// fits a receive when their layout bits agree, and a collective's when all do.
type Signature = datatype.Signature

// An Envelope is the header of a frame, or the pattern of a receive:
//
//	word 0  context
//	word 1  signature
//	word 2  source:32 tag:32         the source is a rank of the communicator
//	word 3  count:32 dest:24 kind:8  the destination is a rank of the world
//
// The count, in elements, is that of an eager message.
type Envelope transports.Header

// Set makes e the envelope of a message or a receive, without a destination.
func (e *Envelope) Set(context Context, signature Signature, source, tag int) {
	e[0], e[1], e[2], e[3] = uint64(context), uint64(signature), pair(source, tag), 0
}

// Load copies a header to e.
func (e *Envelope) Load(h *transports.Header) { memory.CopyWords((*[4]uint64)(e), (*[4]uint64)(h)) }

// Address completes the envelope of a frame.
func (e *Envelope) Address(kind Kind, dest, count int) {
	e[3] = uint64(count)<<32 | uint64(dest)<<8 | uint64(kind)
}

func pair(source, tag int) uint64 { return uint64(uint32(source))<<32 | uint64(uint32(tag)) }

// Context returns the space in which the envelope is matched.
func (e *Envelope) Context() Context { return Context(e[0]) }

// Signature returns the digest of the contents.
func (e *Envelope) Signature() Signature { return Signature(e[1]) }

// Source returns the sender's rank in the communicator, or AnySource.
func (e *Envelope) Source() int { return int(int32(e[2] >> 32)) }

// Tag returns the tag, or AnyTag.
func (e *Envelope) Tag() int { return int(int32(e[2])) }

// Dest returns the receiver's rank in the world.
func (e *Envelope) Dest() int { return int(uint32(e[3]) >> 8) }

// Kind returns the kind of frame.
func (e *Envelope) Kind() Kind { return Kind(e[3]) }

// Count returns the number of elements in an eager message.
func (e *Envelope) Count() int { return int(e[3] >> 32) }

func (e *Envelope) key() key { return key{e[0], e[2]} }

func (e *Envelope) wild() bool { return e.Source() == AnySource || e.Tag() == AnyTag }

// accepts reports whether the pattern e matches message.
func (e *Envelope) accepts(message *Envelope) bool {
	differs := e[2] ^ message[2]
	return e[0] == message[0] && (differs == 0 ||
		(differs>>32 == 0 || int32(e[2]>>32) == AnySource) && (uint32(differs) == 0 || int32(e[2]) == AnyTag))
}
