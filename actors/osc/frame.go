package osc

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/transports"
)

// A frameType says what a one-sided frame is. Link describes them.
type frameType uint8

const (
	putFrame frameType = iota
	accumulateFrame
	flushFrame
	getFrame
	fetchFrame
	lockFrame
	unlockFrame

	flushedFrame // the first of the answers
	storedFrame
	dataFrame
	refusedFrame
	lockedFrame
)

// A frame is the header of one:
//
//	word 0  window
//	word 1  value     an offset in bytes, a size, or a rank of the world
//	word 2  serial    of a transfer or a ticket, or a count of written bytes
//	word 3  flag:8 op:16 type:8 rank:24 kind:8    the rank is the target's in the window
type frame struct {
	typ    frameType
	flag   bool
	op     Op
	rank   int
	window pml.Context
	value  uint64
	serial uint64
}

func (f *frame) header() transports.Header {
	last := uint64(f.op.kind)<<48 | uint64(f.op.code)<<40 | uint64(f.typ)<<32 | uint64(f.rank)<<8 | uint64(pml.OneSided)
	if f.flag {
		last |= 1 << 56
	}
	return transports.Header{uint64(f.window), f.value, f.serial, last}
}

func parseFrame(h transports.Header) frame {
	return frame{
		typ: frameType(h[3] >> 32), flag: h[3]>>56 != 0, op: Op{kernels.Op(h[3] >> 40), uint8(h[3] >> 48)},
		rank: int(uint32(h[3]) >> 8), window: pml.Context(h[0]), value: h[1], serial: h[2],
	}
}

// within returns size bytes of b from an offset that a peer has named, or nil if b lacks them or they are none.
func within(b []byte, offset, size uint64) []byte {
	if size == 0 || size > uint64(len(b)) || offset > uint64(len(b))-size {
		return nil
	}
	return b[offset:][:size:size]
}
