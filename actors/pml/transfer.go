package pml

import (
	"cmp"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/typemap"
)

// The cost of a copy is measured in grains, each of 32 KiB if both buffers are contiguous.
const (
	// A matcher itself copies up to one in inlineShare of a grain. That is also the smallest piece of a transfer.
	inlineShare = 2
	// maxPiece is small enough to share evenly, and to let the collector stop the world between two pieces.
	maxPiece = 4
	// wakeSize is where a second copier saves more than waking it costs.
	wakeSize = 32
)

func grainOf(recv, send *Request) int { return min(recv.data().Grain(), send.data().Grain()) }

// A transfer is the single copy from a send's buffer to a receive's, shared by
// the goroutine that matched them and those that wait for either.
//
// The plain fields are written before copiers rises from zero and read only by
// those counted in it. Nobody joins at zero, and nobody leaves while a piece is
// unclaimed, so the last to leave knows that the copy is whole and completes
// both requests. A helper with a stale pointer at worst joins a later transfer.
type transfer struct {
	copiers atomic.Int32
	claimed atomic.Uint64 // pieces taken from the back, <<32, and from the front
	piece   int
	size    int
	err     error
	next    *Request
}

// Transfers is a queue of copies that a matcher has left for its caller to make
// once other goroutines can use the matcher again.
type Transfers struct{ first, last *Request }

func (q *Transfers) add(r, send *Request, size int, err error) {
	t := &r.transfer
	r.peer, t.size, t.err, t.next = send, size, err, nil
	if q.first == nil {
		q.first = r
	} else {
		q.last.transfer.next = r
	}
	q.last = r
	if in := send.remote; in != nil {
		in.receiverWaits = r.Awaited
		return
	}
	grain := grainOf(r, send)
	t.piece = min(max(t.size/16, grain/inlineShare), maxPiece*grain)
	if send.Duplex {
		t.piece = maxPiece * grain
	}
	t.claimed.Store(0)
	t.copiers.Store(1)
	r.copying.Store(r)
	if !send.Duplex {
		send.copying.Store(r)
	}
	long := t.size >= wakeSize*grain
	r.askForHelp(long)
	send.askForHelp(long)
}

// Run makes the copies, or starts those from other processes. A helper may still
// be busy with its last piece when it returns.
func (q Transfers) Run(rank int) {
	for r := q.first; r != nil; {
		next := r.transfer.next
		if in := r.peer.remote; in != nil {
			in.fetch(r, r.data().Segment(0, r.transfer.size))
		} else {
			r.copyPieces(rank)
		}
		r = next
	}
}

// NeedsHelp reports whether r has matched and its copy has pieces left.
func (r *Request) NeedsHelp() bool { return r.copying.Load() != nil }

// Help takes part in r's copy, if one is under way, on behalf of a rank of the world.
func (r *Request) Help(rank int) {
	if !r.NeedsHelp() {
		return
	}
	recv := r.copying.Swap(nil)
	if recv == nil {
		return
	}
	for copiers := &recv.transfer.copiers; ; {
		n := copiers.Load()
		if n == 0 {
			return
		}
		if copiers.CompareAndSwap(n, n+1) {
			recv.copyPieces(rank)
			return
		}
	}
}

// copyPieces copies until no piece is left, and leaves the transfer. Even ranks
// start at the front and odd ranks at the back, so that neighbours who reuse
// their buffers each find their half in their own cache.
func (r *Request) copyPieces(rank int) {
	t, send := &r.transfer, r.peer
	pieces := (t.size + t.piece - 1) / t.piece
	step := uint64(1) << (rank & 1 * 32)
	for {
		claimed := t.claimed.Add(step)
		front, back := int(uint32(claimed)), int(claimed>>32)
		if front+back > pieces {
			break
		}
		i := front - 1
		if step != 1 {
			i = pieces - back
		}
		from := i * t.piece
		typemap.Copy(r.data(), send.data(), from, min(t.piece, t.size-from))
	}
	if t.copiers.Add(-1) > 0 {
		return
	}
	r.copying.Store(nil)
	send.copying.Store(nil)
	send.Complete(nil)
	r.transferred(nil)
}

// transferred completes a receive whose transfer is over.
func (r *Request) transferred(failure error) {
	r.peer = nil
	r.Complete(cmp.Or(failure, r.transfer.err))
}
