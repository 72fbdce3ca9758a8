package comm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

// CheckParts checks the arguments of a v-form on elements of a size, and gives it the parts
// in s. Only in Allgatherv does every rank know every length. In the others each part is a
// message, which must fit exactly.
func (c *Comm) CheckParts(s *Scratch, size int, a *collectives.Arguments) error {
	rank := c.Rank
	a.SendParts, a.RecvParts = s.Send, s.Recv
	if rooted := a.Pattern == collectives.Gatherv || a.Pattern == collectives.Scatterv; rooted && rank != a.Root {
		return nil
	}
	send := side{"send", s.Send, a.Pattern == collectives.Scatterv || a.Pattern == collectives.Alltoallv}
	recv := side{"recv", s.Recv, a.Pattern != collectives.Scatterv}
	if err := cmp.Or(send.checkCount(c.Size), recv.checkCount(c.Size)); err != nil {
		return err
	}
	if sent, room := len(send.part(rank)), len(recv.part(rank)); sent != room {
		return fmt.Errorf("%w: %s has %d elements, not the %d of %s",
			fault.ErrCount, recv.nameOf(rank), room/size, sent/size, send.nameOf(rank))
	}
	if a.Pattern == collectives.Allgatherv {
		for _, part := range s.Recv {
			a.Count = collectives.Digest(a.Count, len(part))
		}
	}
	return s.checkOverlap(&send, &recv, rank, c.Size)
}

// A side is what a v-form sends or what it receives: one slice for the caller's
// own rank, or one for each.
type side struct {
	name    string
	parts   [][]byte
	divided bool
}

func (s *side) checkCount(ranks int) error {
	if !s.divided || len(s.parts) == ranks {
		return nil
	}
	var hint string
	if len(s.parts) == 0 {
		hint = "; Parts returns nil unless the counts add up to the buffer's length"
	}
	return fmt.Errorf("%w: %s has %d parts, not one for each of %d ranks%s", fault.ErrCount, s.name, len(s.parts), ranks, hint)
}

func (s *side) part(rank int) []byte {
	if s.divided {
		return s.parts[rank]
	}
	return s.parts[0]
}

func (s *side) nameOf(rank int) string {
	if s.divided {
		return fmt.Sprintf("%s[%d]", s.name, rank)
	}
	return s.name
}

// An extent is the memory of one part.
type extent struct {
	start, end uintptr
	rank       int
	written    bool
}

// checkOverlap refuses a part of recv that shares memory with any other part,
// unless that is just the same rank's part of send.
func (s *Scratch) checkOverlap(send, recv *side, own, ranks int) error {
	s.extents = s.extents[:0]
	add := func(part []byte, rank int, written bool) {
		if start := memory.Address(part); len(part) > 0 {
			s.extents = append(s.extents, extent{start, start + uintptr(len(part)), rank, written})
		}
	}
	for rank := range ranks {
		sends, receives := send.divided || rank == own, recv.divided || rank == own
		inPlace := sends && receives && memory.Same(send.part(rank), recv.part(rank))
		if receives && (!inPlace || rank != own) {
			add(recv.part(rank), rank, true)
		}
		if sends && (!inPlace || rank == own) {
			add(send.part(rank), rank, false)
		}
	}
	slices.SortFunc(s.extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })

	// As long as nothing is wrong, only the extent that reaches furthest can matter.
	var furthest extent
	for _, e := range s.extents {
		if e.start < furthest.end && (e.written || furthest.written) {
			return fmt.Errorf("%w: %s and %s share memory; in place, a rank's parts of send and recv are the same slice",
				fault.ErrBuffer, furthest.name(send, recv), e.name(send, recv))
		}
		if e.end > furthest.end {
			furthest = e
		}
	}
	return nil
}

func (e extent) name(send, recv *side) string {
	if e.written {
		return recv.nameOf(e.rank)
	}
	return send.nameOf(e.rank)
}
