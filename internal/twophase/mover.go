package twophase

import (
	"cmp"

	"github.com/mpigo/mpigo/internal/typemap"
)

// A process has at most so many messages pending, with as many bytes as stagedChunks chunks.
const (
	maxMessages  = 64
	stagedChunks = 4
)

// A mover copies pieces between blocks and chunks: directly within the process, and otherwise packed
// into messages. Its first error sticks.
type mover struct {
	*Transfer
	shapes
	writing bool
	err     error

	staging          buffer
	staged           int // bytes of it that the pending messages have
	out, in          []Message
	toPack, toUnpack []stagedPiece
}

// A stagedPiece is one in a pending message that cannot go straight to or from its place.
type stagedPiece struct{ here, packed typemap.Segment }

func newMover(t *Transfer, g *grid, writing bool) *mover {
	return &mover{Transfer: t, shapes: shapes{grid: g}, writing: writing}
}

func (m *mover) release() { m.staging.release() }

// move copies the pieces of a step, or starts to. The chunk is used only at the step's aggregator.
func (m *mover) move(s *step, chunk []byte) {
	for rest := s.pieces; len(rest) > 0 && m.err == nil; {
		pieces, size := m.cutMessage(rest)
		rest = rest[len(pieces):]
		switch owner := pieces[0].Process; owner {
		case s.aggregator:
			m.err = m.Peers.Use(func() { m.copy(pieces, s, chunk) })
		case m.Process:
			m.post(s.aggregator, m.writing, pieces, size, m.inBlock)
		default:
			m.post(owner, !m.writing, pieces, size, func(p *piece) typemap.Segment { return m.inChunk(p, s, chunk) })
		}
	}
}

// cutMessage returns the first pieces of one process that fit a message, and their bytes. One
// message takes all that a process has in a chunk, unless they overlap.
func (m *mover) cutMessage(pieces []piece) ([]piece, int) {
	count, length := 0, 0
	for count < len(pieces) && pieces[count].Process == pieces[0].Process && length+pieces[count].length <= m.length {
		count, length = count+1, length+pieces[count].length
	}
	return pieces[:count], length * m.element
}

func (m *mover) copy(pieces []piece, s *step, chunk []byte) {
	for i := range pieces {
		to, from := m.inBlock(&pieces[i]), m.inChunk(&pieces[i], s, chunk)
		if m.writing {
			to, from = from, to
		}
		to.CopyFrom(from)
	}
}

func (m *mover) inBlock(p *piece) typemap.Segment {
	return p.Data.Segment(p.position*m.element, p.length*m.element)
}

// post adds a message to the pending ones. Here says where its pieces are in this process.
func (m *mover) post(peer int, sending bool, pieces []piece, size int, here func(*piece) typemap.Segment) {
	room := stagedChunks * m.chunkBytes()
	if (m.staged+size > room || len(m.out)+len(m.in) == maxMessages) && m.flush() != nil {
		return
	}
	message, copies := Message{Process: peer}, &m.toUnpack
	if sending {
		copies = &m.toPack
	}
	switch first := here(&pieces[0]); {
	case first.Len == size && first.Map == nil:
		message.Data = typemap.Contiguous(first.Bytes[first.From:][:size])
	case first.Len == size && first.Size() == size:
		message.Data = first.Buffer
	default:
		message.Data = typemap.Contiguous(m.staging.get(room)[m.staged:][:size])
		m.staged += size
		packed := message.Data.Whole()
		for i := range pieces {
			s := here(&pieces[i])
			*copies = append(*copies, stagedPiece{s, packed.Segment(packed.From, s.Len)})
			packed.Skip(s.Len)
		}
	}
	if sending {
		m.out = append(m.out, message)
	} else {
		m.in = append(m.in, message)
	}
}

// flush completes the pending messages. Until then the chunk of a step that has been moved is in use.
func (m *mover) flush() error {
	if m.err == nil && len(m.out)+len(m.in) > 0 {
		err := m.Peers.Use(m.exchange)
		m.err = cmp.Or(m.err, err)
	}
	m.out, m.in, m.toPack, m.toUnpack, m.staged = m.out[:0], m.in[:0], m.toPack[:0], m.toUnpack[:0], 0
	return m.err
}

func (m *mover) exchange() {
	for _, p := range m.toPack {
		p.packed.CopyFrom(p.here)
	}
	if m.err = m.Peers.Exchange(m.out, m.in); m.err == nil {
		for _, p := range m.toUnpack {
			p.here.CopyFrom(p.packed)
		}
	}
}
