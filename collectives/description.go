package collectives

import (
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Description is what all ranks must agree on in one collective. Every
// message carries a digest of it, and fits no receive with another.
type Description struct {
	Name  Name
	Type  pml.Signature
	Count int // elements for each rank, or a Digest of other numbers that all ranks know
	Root  int
	Op    uint8
}

// signature has the name in its low byte and a hash of the rest above. The type is a hash already.
func (d *Description) signature() pml.Signature {
	h := (uint64(d.Count)*odd + uint64(d.Type) + uint64(d.Root)<<8 + uint64(d.Op)) * odd
	return pml.Signature(h&^0xff | uint64(d.Name))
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

// mismatch describes a message that did not fit its receive.
func (c *Call) mismatch(got *pml.Envelope) error {
	mine, theirs := c.description.Name, Name(got.Signature())
	if mine != theirs {
		return fmt.Errorf("%w: rank %d called %v and rank %d called %v",
			fault.ErrMismatch, c.team.Rank, mine, got.Source(), theirs)
	}
	d, arguments := &c.description, "types or lengths"
	switch {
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
		own = fmt.Sprintf("; rank %d has %d %s", c.team.Rank, d.Count, datatype.Describe(d.Type))
		if mine.hasRoot() {
			own += fmt.Sprintf(" and root %d", d.Root)
		}
	}
	return fmt.Errorf("%w: ranks %d and %d called %v with different %s%s",
		fault.ErrMismatch, c.team.Rank, got.Source(), mine, arguments, own)
}
