package pml

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// Data that is not contiguous crosses a link in one of two ways. An extension.PackingEndpoint
// packs it into its own memory. Any other endpoint gets it in pieces, a few at a time.

const (
	// pieceSize is large enough to pay for a system call, and small enough to stay in a core's cache.
	pieceSize = 128 << 10
	// packersPerRail lets one piece be packed while another is on its way.
	packersPerRail = 2
	// pieceGrains makes pieces shorter where packing costs more than sending.
	pieceGrains = 16
	// chunkGrains is that for an extension.PackingEndpoint, whose cost for each piece is a few cache misses.
	chunkGrains = 4
	// maxEagerGrains is where pieces, which the receiver unpacks while the sender packs, make up for their round trip.
	maxEagerGrains = 2 * pieceGrains
	// maxPackedGrains is that for an extension.PackingEndpoint. The two overlap in an eager message too, but
	// only while the receiver polls, and above this size it has often parked.
	maxPackedGrains = 8
)

// A piece holds a stretch of a message in packed form.
type piece struct {
	from  int // its position in the message
	bytes []byte
}

var pieces = sync.Pool{New: func() any { return new(piece) }}

func takePiece(from, size int) *piece {
	p := pieces.Get().(*piece)
	p.from, p.bytes = from, slices.Grow(p.bytes[:0], size)[:size]
	return p
}

// packPiece returns a piece that holds s.
func packPiece(s typemap.Segment) *piece {
	p := takePiece(s.From, s.Len)
	s.Pack(p.bytes, s.From)
	return p
}

func (p *piece) release() { pieces.Put(p) }

// sendEagerPacked is SendEager for data that is not contiguous.
func (l *Link) sendEagerPacked(e *Envelope, payload typemap.Buffer, more bool) (sent bool, err error) {
	size := payload.Size()
	endpoint, packs := l.Route.Endpoint(e.Dest()).(extension.PackingEndpoint)
	if !packs {
		if size > min(l.eagerLimit, pieceSize, maxEagerGrains*payload.Grain()) {
			return false, nil
		}
		p := packPiece(payload.Whole())
		defer p.release()
		return l.SendEager(e, typemap.Contiguous(p.bytes), more)
	}
	if size > min(l.eagerLimit, max(maxPackedGrains*payload.Grain(), transports.MinEagerLimit)) || !l.credits.spend(cost(capacity(size))) {
		return false, nil
	}
	race.Release()
	if err := endpoint.SendPacked(transports.Header(*e), payload); err != nil {
		return true, l.lose(err)
	}
	return true, nil
}

// streamPacked is stream for a message that is not contiguous at one end or at both.
func (out *outgoing) streamPacked(handle uint64, message typemap.Segment, grain int, rails []Rail) {
	if endpoint, packs := rails[0].Endpoint.(extension.PackingEndpoint); packs {
		for from := 0; from < message.Len; from += transports.MaxStream {
			out.streams.Add(1)
			endpoint.StreamPacked(dataHeader(handle, from), message.Segment(from, min(transports.MaxStream, message.Len-from)), chunkGrains*grain, out.done)
		}
		return
	}
	out.packed.Store(0)
	for i := range packersPerRail * len(rails) {
		p, _ := packers.Get().(*packer)
		if p == nil {
			p = new(packer)
			p.done = p.streamed
		}
		p.out, p.endpoint, p.handle, p.message = out, rails[i%len(rails)].Endpoint, handle, message
		p.size = min(pieceGrains*grain, pieceSize)
		out.streams.Add(1)
		p.run()
	}
}

// A packer streams pieces of a message through one endpoint, each after the last is done. The
// packers of a message claim pieces as they go, so a faster rail carries more of them.
type packer struct {
	out      *outgoing
	endpoint transports.Endpoint
	handle   uint64
	message  typemap.Segment
	size     int // of a piece
	piece    *piece
	// busy counts the call of Stream and that of done. Whichever ends last goes on, so the
	// stack does not grow if one is within the other.
	busy atomic.Int32
	done func(error) // streamed, without allocating
}

var packers sync.Pool

func (p *packer) run() {
	out := p.out
	for {
		if p.piece != nil {
			p.piece.release()
			p.piece = nil
		}
		from := int(out.packed.Add(int64(p.size))) - p.size
		if from >= p.message.Len || out.failed.Load() != nil {
			break
		}
		p.busy.Store(2)
		p.endpoint.Stream(dataHeader(p.handle, from), p.pack(from, min(p.size, p.message.Len-from)), p.done)
		if p.busy.Add(-1) > 0 {
			return
		}
	}
	p.out, p.endpoint, p.message = nil, nil, typemap.Segment{}
	packers.Put(p)
	out.streamed(nil)
}

func (p *packer) pack(from, size int) []byte {
	if p.message.Map == nil {
		return p.message.Bytes[from:][:size]
	}
	p.piece = packPiece(p.message.Segment(from, size))
	return p.piece.bytes
}

func (p *packer) streamed(err error) {
	p.out.fail(err)
	if p.busy.Add(-1) == 0 {
		p.run()
	}
}
