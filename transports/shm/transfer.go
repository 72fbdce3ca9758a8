//go:build linux

package shm

import "sync/atomic"

const (
	// minShared is the shortest copy that the sender is asked to share.
	minShared = 32 << 10
	// maxPiece bounds what one system call of a shared copy moves. A copy of up
	// to twice that is two halves.
	maxPiece = 512 << 10
	// pieceAlign is what the length of a piece is a multiple of.
	pieceAlign = 4 << 10
)

// A transfer is a copy from the sender's memory to the receiver's, which both may work
// on: the receiver reads pieces from one end and the sender writes pieces from the other.
// It lies in shared memory, before the sender's FIFO.
//
// All changes of claims are sequentially consistent. The receiver fills in the other fields
// only while no piece is left and writing is clear, and publishes them by storing claims.
// The sender reads them only after it has claimed a piece, which sets writing. It has one
// piece at a time, and clears writing after its system call. So every piece is claimed
// once, and once none is left, a write can happen only while writing is set.
type transfer struct {
	claims                      atomic.Uint64
	source, destination, length atomic.Uint64
	_                           [cacheLine - 32]byte
	guard                       guard
}

// The parts of a transfer's claims.
const (
	countBits = 31
	countMask = 1<<countBits - 1 // the pieces that are left; above them, those that the sender has claimed
	writing   = 1 << 62
	failed    = 1 << 63 // the sender has not written its last piece, and claims no more
)

func sendersPieces(claims uint64) uint64 { return claims >> countBits & countMask }

// publish opens a transfer of which the receiver has claimed its first piece.
func (t *transfer) publish(source, destination uint64, s split) {
	t.source.Store(source)
	t.destination.Store(destination)
	t.length.Store(s.length)
	t.claims.Store(s.count - 1)
}

// claimRead claims the receiver's next piece, if one is left.
func (t *transfer) claimRead() bool {
	for {
		claims := t.claims.Load()
		if claims&countMask == 0 {
			return false
		}
		if t.claims.CompareAndSwap(claims, claims-1) {
			return true
		}
	}
}

// withdraw leaves no piece to claim.
func (t *transfer) withdraw() {
	if t.claims.Load()&countMask != 0 {
		t.claims.And(^uint64(countMask))
	}
}

func writable(claims uint64) bool { return claims&countMask != 0 && claims&(writing|failed) == 0 }

// open reports whether the sender could claim a piece.
func (t *transfer) open() bool { return writable(t.claims.Load()) }

// claimWrite claims the sender's next piece, and returns how many it has had before.
func (t *transfer) claimWrite() (earlier uint64, ok bool) {
	claims := t.claims.Load()
	return sendersPieces(claims), writable(claims) && t.claims.CompareAndSwap(claims, claims-1+1<<countBits+writing)
}

// endWrite says that the sender has finished with its piece, or leaves it to the receiver.
func (t *transfer) endWrite(written bool) {
	if !written {
		t.claims.Or(failed)
	}
	t.claims.And(^uint64(writing))
}

func (t *transfer) beingWritten() bool { return t.claims.Load()&writing != 0 }

// A split divides a length into pieces of one size, but for the last, such that two can share them evenly.
type split struct{ length, size, count uint64 }

func splitOf(length uint64) split {
	pairs := max((length+2*maxPiece-1)/(2*maxPiece), 1)
	size := max((length+2*pairs*pieceAlign-1)/(2*pairs*pieceAlign), 1) * pieceAlign
	return split{length: length, size: size, count: (length + size - 1) / size}
}

// piece returns the bounds of the i'th piece from the front or the back. They are
// empty if there is no such piece.
func (s split) piece(i uint64, front bool) (start, end uint64) {
	if i >= s.count {
		return 0, 0
	}
	if !front {
		i = s.count - 1 - i
	}
	return i * s.size, min((i+1)*s.size, s.length)
}
