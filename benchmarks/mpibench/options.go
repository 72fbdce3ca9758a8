package main

import (
	"fmt"
	"slices"
	"time"
)

const unset = -1

// options say how to run one test. They are checked as far as they can be without the ranks.
type options struct {
	test               *test
	sizes              []int
	iterations, warmUp int // or unset
	duration           time.Duration
	validate           bool
	percentiles        bool
	multiple           bool
	posted             int
	idle               bool
	packed             bool
	spacing            spacing
	dir                string
	memoryMiB          int
	backToBack         bool // no barrier between collectives
}

// element returns the bytes that a size is a multiple of, or 0 if the test has no size.
func (o *options) element() int { return max(o.test.element, o.spacing.run) }

// slots is the number of buffers that a window of messages has.
func (o *options) slots() int {
	if o.multiple {
		return window
	}
	return 1
}

// checkRanks refuses a job that does not suit the test.
func (o *options) checkRanks(ranks, hosts int) error {
	switch {
	case o.idle && ranks >= 2:
	case o.test.ranks == onePair && ranks != 2:
		return fmt.Errorf("%s takes 2 ranks, not %d", o.test.name, ranks)
	case o.test.ranks == pairs && ranks%2 != 0:
		return fmt.Errorf("%s takes an even number of ranks, not %d", o.test.name, ranks)
	case o.test.kind == allPairsKind && hosts < 2:
		return fmt.Errorf("%s takes ranks on 2 or more hosts", o.test.name)
	}
	return nil
}

// checkMemory refuses a size whose buffers are too large for a host that has so many of the ranks.
func (o *options) checkMemory(size, ranks, onHost int) error {
	ranks = o.test.ranks.of(ranks) // the others are idle
	if o.test.kind == allPairsKind {
		onHost = 1
	}
	others := float64(max(min(ranks, onHost)-1, 0)) * float64(o.footprint(root+1, ranks, size))
	if need := (float64(o.footprint(root, ranks, size)) + others) / (1 << 20); need > float64(o.memoryMiB) {
		return fmt.Errorf("%s of %d bytes on %d ranks needs %.0f MiB of buffers on a host, and -memory allows %d",
			o.test.name, size, ranks, need, o.memoryMiB)
	}
	return nil
}

func (o *options) largest() int { return slices.Max(o.sizes) }

// footprint is the bytes of one rank's buffers. The last page is for the field of a halo.
func (o *options) footprint(rank, ranks, size int) int {
	return o.test.buffers(scale{rank, ranks, o.slots(), o.spacing.span(size)}) + page
}
