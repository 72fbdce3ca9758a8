package collectives

import (
	"fmt"

	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Description is what all ranks must agree on in one collective. Every
// message carries a digest of it, and fits no receive with another.
type Description struct {
	Name   Name
	Type   datatype.Signature
	Count  int // elements for each rank, or a Digest of other numbers that all ranks know
	Root   int
	OpCode uint8
	// ElementSize is set by the calls in which only the two ends of a message know its length.
	ElementSize int
}

// Signature returns the digest. It has the name in its low byte and a hash of the
// rest above. The type is a hash already.
func (d *Description) Signature() datatype.Signature {
	h := (uint64(d.Count)*odd + uint64(d.Type) + uint64(d.Root)<<8 + uint64(d.OpCode)) * odd
	return datatype.Signature(h&^0xff | uint64(d.Name))
}

// odd spreads a difference in any bit over all higher ones.
const odd = 0xd6e8feb86659fd93

// Digest adds n to a digest of numbers, which starts as 0.
func Digest(digest, n int) int {
	a := uint64(digest) + 1
	h := (a ^ a>>32) * odd
	h = (h ^ h>>32 + uint64(n)) * odd
	return int(h ^ h>>32)
}

// Mismatch returns the error of a rank that has called d, and has had a message
// with another signature from peer.
func (d *Description) Mismatch(rank, peer int, signature datatype.Signature) error {
	mine, theirs := d.Name, Name(signature)
	if mine != theirs {
		return fmt.Errorf("%w: rank %d called %v and rank %d called %v",
			fault.ErrMismatch, rank, mine, peer, theirs)
	}
	arguments := "types or lengths"
	switch {
	case mine.isOneOf(Exchange, NewWin, AllocWin):
		arguments = "types"
	case mine.makesCommunicators():
		arguments = "arguments"
	case mine.hasRoot() && mine.hasOperator():
		arguments = "types, lengths, roots or operators"
	case mine.hasRoot():
		arguments = "types, lengths or roots"
	case mine.hasOperator():
		arguments = "types, lengths or operators"
	}
	// Of the other rank's arguments there is only a digest.
	var own string
	if mine.hasOneLength() {
		own = fmt.Sprintf("; rank %d has %d %s", rank, d.Count, datatype.Describe(d.Type))
		if mine.hasRoot() {
			own += fmt.Sprintf(" and root %d", d.Root)
		}
	} else if mine.hasManyLengths() {
		own = fmt.Sprintf("; rank %d has elements of %s", rank, datatype.Describe(d.Type))
	}
	return fmt.Errorf("%w: ranks %d and %d called %v with different %s%s",
		fault.ErrMismatch, rank, peer, mine, arguments, own)
}

// LengthMismatch is Mismatch for a message that has the right signature, but not the bytes that its receive has room for.
func (d *Description) LengthMismatch(rank, peer, sent, room int) error {
	return fmt.Errorf("%w: ranks %d and %d called %v with different lengths: rank %[3]d sends %[5]d elements, and rank %[2]d expects %[6]d",
		fault.ErrMismatch, rank, peer, d.Name, sent/d.ElementSize, room/d.ElementSize)
}
