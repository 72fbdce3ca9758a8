//go:build linux

package shm

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/internal/fifo"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// chunkFlag in a slot's length says that the payload is the next chunk of a stream. The bits below
// halvingsShift are what is left of the stream. Those from there on say how often the FIFO's
// chunkSize is halved for this stream.
const (
	chunkFlag     = 1 << 31
	halvingsShift = 24
)

// partsFlag, without chunkFlag, says that the rest of the length is that of a frame which is written in parts.
const partsFlag = 1 << 30

// flags is the shared memory that precedes a FIFO. Processors fetch cache lines in pairs.
type flags struct {
	active   atomic.Uint32 // zero while the sender is marked dormant: see controlPage
	_        [2*cacheLine - 4]byte
	wanted   atomic.Uint32 // not zero while the producers wait for room
	awaited  atomic.Uint64 // see SetAwaited
	_        [2*cacheLine - 16]byte
	transfer transfer
}

const flagsSize = int(unsafe.Sizeof(flags{}))

// A producer is the sending end of our FIFO in a peer's segment.
type producer struct {
	*flags
	fifo.Producer
	geometry geometry
	memory   mapping
}

func (p *producer) init(b mapping, g geometry) {
	p.flags, p.FIFO, p.geometry, p.memory = b.flags(), b.fifo(g), g, b
	p.SetUsable(g.arenaAtFirst())
}

// maxPart is how much of a frame is written before its receiver can begin to copy it.
const maxPart = 16 << 10

// pushFrame pushes one that need not be contiguous, or that is long.
func (p *producer) pushFrame(h *transports.Header, payload typemap.Buffer) bool {
	size, part := payload.Size(), max(min(payload.Grain(), maxPart), cacheLine)
	length := uint32(size)
	if size > part {
		length |= partsFlag
	}
	return p.PushPacked(h, length, payload.Whole(), part)
}

// A consumer is the receiving end of a peer's FIFO. Goroutines take turns at it.
//
// Only the goroutine that has swapped turn from free to taken uses the embedded
// Consumer. It ends its turn by releasing position and then turn, which are plain
// stores: a later load of its own may pass them. So nobody relies on it to look for
// records again. Instead position lags while a turn lasts, which keeps the consumer
// from being idle, and the background goroutine looks again until it is.
type consumer struct {
	turn     atomic.Uint32
	position atomic.Uint32 // of the next record, as of the end of the last turn
	fifo.Consumer
	*flags
	frameSize, chunkSize uint32
}

// The values of a consumer's turn.
const (
	free = iota
	taken
	broken // a record was refused, so no other may follow
)

func (c *consumer) init(b mapping, g geometry) {
	c.flags, c.FIFO, c.frameSize, c.chunkSize = b.flags(), b.fifo(g), g.frameSize, g.chunkSize
}

// ready reports whether a record has arrived.
func (c *consumer) ready() bool { return c.Written(c.position.Load()) }

// begun reports whether the start of a record has.
func (c *consumer) begun() bool { return c.HasBegun(c.position.Load()) }

// idle reports whether every record that a producer has begun has been delivered.
func (c *consumer) idle() bool { return c.position.Load() == c.Claimed() }

// take begins a turn, if the consumer is free.
func (c *consumer) take() bool { return c.turn.Load() == free && c.turn.CompareAndSwap(free, taken) }

// giveBack ends a turn.
func (c *consumer) giveBack() {
	memory.Release(&c.position, c.Position())
	memory.Release(&c.turn, free)
}
