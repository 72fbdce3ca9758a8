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
	fastest   [2]float64 // by method, the least time for a byte since the last decision, or 0
	recorded  int        // messages, since then
	arrived   time.Time  // when the last of them did
}

// In each period of so many messages, those from trialStart up to trialEnd try the other method. As many before
// them are timed too. The fastest of each counts, because any may be interrupted.
const period, trialStart, trialEnd = 128, 4, 8

// A fetchTiming is that of one message.
type fetchTiming struct {
	chooser *methodChooser // or nil, if the message is not timed
	method  fetchMethod
	start   time.Time
}

// methodChoosers has one for each power of two, from 128 KiB to 16 MiB. Sizes beyond those use the nearest.
type methodChoosers [8]methodChooser

func (all *methodChoosers) of(size int) *methodChooser {
	return &all[min(bits.Len(uint(size)>>18), len(all)-1)]
}

// next chooses the method for a message.
func (c *methodChooser) next(now func() time.Time) fetchTiming {
	position := c.messages % period
	c.messages++
	if position >= trialEnd {
		return fetchTiming{method: c.preferred}
	}
	t := fetchTiming{chooser: c, method: c.preferred, start: now()}
	if position >= trialStart {
		t.method = byRead + byStream - c.preferred
	}
	return t
}

// record notes the arrival of a timed message. Streams queue, so its time begins when the one before it has arrived.
func (t *fetchTiming) record(bytes int, now time.Time) {
	c := t.chooser
	spent := min(now.Sub(t.start), now.Sub(c.arrived))
	c.arrived = now
	if perByte, least := float64(spent)/float64(bytes), &c.fastest[t.method]; *least == 0 || perByte < *least {
		*least = perByte
	}
	c.recorded++
	if c.recorded < trialEnd {
		return
	}
	c.preferred = byRead
	if stream := c.fastest[byStream]; 0 < stream && stream < c.fastest[byRead] {
		c.preferred = byStream
	}
	c.fastest, c.recorded = [2]float64{}, 0
}
