//go:build linux

package shm

import (
	"os"

	"github.com/mpigo/mpigo/internal/fifo"
	"github.com/mpigo/mpigo/transports"
)

const (
	cacheLine = fifo.CacheLine

	// The arenas of a segment share arenaBudget, as far as their bounds allow.
	arenaBudget = 8 << 20
	minArena    = 4 * transports.MinEagerLimit

	maxSlots = 512
	maxFrame = 128 << 10
	// The receiver starts sooner on smaller chunks, and larger ones copy faster.
	maxChunk = 32 << 10
)

// A geometry is the dimensions of the FIFOs of one segment. It follows from
// their number, so both ends compute it and neither reads it from the memory.
type geometry struct {
	fifo.Geometry
	frameSize uint32 // the largest payload of a frame
	chunkSize uint32 // what a stream is cut into
}

func geometryFor(senders int) geometry {
	arena := fifo.ArenaFor(arenaBudget/max(senders, 1), minArena)
	return geometry{
		Geometry:  fifo.Geometry{Slots: min(arena/(4*fifo.SlotSize), maxSlots), Arena: arena},
		frameSize: min(arena/4, maxFrame),
		chunkSize: min(arena/4, maxChunk),
	}
}

// fifoSize returns the bytes of one FIFO and its flags, in whole pages.
func (g *geometry) fifoSize() int { return g.sizeWith(g.Arena) }

// sizeWith is fifoSize with only the first bytes of the arena.
func (g *geometry) sizeWith(arena uint32) int {
	page := os.Getpagesize()
	return (flagsSize + g.Size() - int(g.Arena-arena) + page - 1) / page * page
}

// offset returns where the i'th FIFO begins. The control page comes first.
func (g *geometry) offset(i int) int64 {
	return int64(os.Getpagesize()) + int64(i)*int64(g.fifoSize())
}

// segmentSize returns the bytes that hold the FIFOs of any number of senders up to a limit.
// Fewer may need more, as each FIFO is then larger.
func segmentSize(limit int) (size int64) {
	for senders := range min(limit, maxSenders) + 1 {
		g := geometryFor(senders)
		size = max(size, g.offset(senders))
	}
	return size
}
