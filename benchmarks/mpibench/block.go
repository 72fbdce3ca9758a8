package main

import (
	"errors"
	"fmt"
)

var errWrongData = errors.New("wrong data arrived")

// A block is a buffer and what it should hold. That depends on the round, the
// sender and the position, so stale or misplaced data does not pass for right.
type block struct {
	data     []byte
	sender   int
	position int     // of data[0], among all elements that the sender sends
	spacing  spacing // of the bytes in data
	weight   float64 // if not 0, data is float64: the pattern times this, so sums are exact

	// If plane is not empty, data is an array of float64 and the block only those elements
	// of it. They come from the elements at origin in the sender's array.
	plane, origin plane
}

func pattern(round, sender, position int) byte {
	const golden = 2654435761 // 2³²/φ, whose multiples do not repeat with any short period
	return byte(round+101*sender) + byte(uint32(position)*golden>>24)
}

func (b block) float(round, i int) float64 {
	return b.weight * (1 + float64(pattern(round, 0, b.position+i)))
}

func (b block) fill(round int) {
	if b.plane.len() > 0 {
		b.fillPlane(round)
		return
	}
	if b.weight != 0 {
		values := floats(b.data)
		for i := range values {
			values[i] = b.float(round, i)
		}
		return
	}
	for i := range b.spacing.size(len(b.data)) {
		b.data[b.spacing.at(i)] = pattern(round, b.sender, b.position+i)
	}
}

func (b block) check(round int) error {
	if b.plane.len() > 0 {
		return b.checkPlane(round)
	}
	if b.weight != 0 {
		for i, got := range floats(b.data) {
			if want := b.float(round, i); got != want {
				return fmt.Errorf("%w: element %d of the sum is %v, not %v", errWrongData, i, got, want)
			}
		}
		return nil
	}
	for i := range b.spacing.size(len(b.data)) {
		if got, want := b.data[b.spacing.at(i)], pattern(round, b.sender, b.position+i); got != want {
			return fmt.Errorf("%w: byte %d from rank %d is %d, not %d", errWrongData, b.position+i, b.sender, got, want)
		}
	}
	return nil
}

// spoil makes both ends of the block wrong, and leaves the rest in whichever cache has it.
func (b block) spoil(round int) {
	switch last := b.spacing.size(len(b.data)) - 1; {
	case last < 0:
	case b.plane.len() > 0:
		array := floats(b.data)
		array[b.plane.at(0)], array[b.plane.at(b.plane.len()-1)] = -1, -1
	case b.weight != 0:
		values := floats(b.data)
		values[0], values[len(values)-1] = -1, -1
	default:
		b.data[0], b.data[b.spacing.at(last)] = ^pattern(round, b.sender, b.position), ^pattern(round, b.sender, b.position+last)
	}
}
