package pml

import (
	"math/bits"
	"time"
)

// A fetchMethod is how a long message gets from its sender's buffer to the receiver's.
type fetchMethod uint8

const (
	byRead   fetchMethod = iota // the receiver reads the sender's memory
	byStream                    // the sender streams it, after a CTS
)

// A methodChooser finds the faster method for messages of about one size, by timing both.
//
// No rule would do. A read makes one copy and pins pages. A stream over shared memory makes two copies, which
// overlap. Either can take twice the other's time, depending on the processor and on whether the two ranks'
// cores share a cache, and that changes when threads move.
type methodChooser struct {
	messages  uint32
	preferred fetchMethod
	tallies   [2]tally // by method, since the last decision
}

type tally struct {
	bytes int64
	spent time.Duration
}

// In each period of so many messages, those from trialStart up to trialEnd try the other method.
const period, trialStart, trialEnd = 128, 4, 8

// A fetchTiming is that of one message.
type fetchTiming struct {
	chooser  *methodChooser // or nil, if the message is not timed
	method   fetchMethod
	position uint32 // in the period
	start    time.Time
}

// methodChoosers has one for each power of two, from 128 KiB to 16 MiB. Sizes beyond those use the nearest.
type methodChoosers [8]methodChooser

func (all *methodChoosers) of(size int) *methodChooser {
	return &all[min(bits.Len(uint(size)>>18), len(all)-1)]
}

// next chooses the method for a message.
func (c *methodChooser) next() fetchTiming {
	t := fetchTiming{chooser: c, method: c.preferred, position: c.messages % period}
	if trialStart <= t.position && t.position < trialEnd {
		t.method = byRead + byStream - c.preferred
	}
	c.messages++
	return t
}

// record notes how long the message has taken. The last one of a trial decides the method until the next trial.
func (t *fetchTiming) record(bytes int, spent time.Duration) {
	c := t.chooser
	if t.position == 0 || t.position == trialStart { // it may have found memory that was new, or in the other core's cache
		return
	}
	c.tallies[t.method].bytes += int64(bytes)
	c.tallies[t.method].spent += spent
	if t.position != trialEnd-1 {
		return
	}
	read, stream := c.tallies[byRead], c.tallies[byStream]
	c.preferred, c.tallies = byRead, [2]tally{}
	if float64(stream.spent)*float64(read.bytes) < float64(read.spent)*float64(stream.bytes) {
		c.preferred = byStream
	}
}
