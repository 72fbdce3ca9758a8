package osc

import (
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
)

// An origin keeps track of the writes and transfers that a process has under way to one other.
//
// Writes are counted by their cost, before they are sent. The target counts those that it has applied.
// Once its count has reached what written was at some moment, it has applied every write that had been
// sent by then: any that is counted later is sent later, and they keep their order.
type origin struct {
	wire      *pml.Link
	credit    uint64      // the most that may be in copies: writes that are not confirmed, and the data of transfers
	unsettled atomic.Bool // a flush would wait or fail; stored under mu

	mu                        sync.Mutex
	lost                      error
	written, asked, confirmed uint64
	transfers                 map[uint64]*transfer
	oldest, serial            uint64 // no transfer is before the one or after the other
	copied                    uint64 // the credit that transfers have taken
	free                      *transfer
	flushes                   []flush // the oldest first
}

// A flush waits for the writes and the transfers up to some.
type flush struct {
	request         *pml.Request
	written, serial uint64
}

// write sends a put or an accumulate, unless it needs credit and there is none. If no confirmation is
// on its way it asks for one, so that a flush after a single write sends nothing.
func (o *origin) write(f *frame, payload []byte, needsCredit bool) (sent bool, err error) {
	o.mu.Lock()
	if err := o.lost; err != nil || needsCredit && o.isCongested(len(payload)) {
		o.mu.Unlock()
		return false, err
	}
	o.written += cost(len(payload))
	f.serial = 0
	if o.asked <= o.confirmed {
		f.serial, o.asked = o.written, o.written
	}
	o.unsettled.Store(true)
	o.mu.Unlock()
	o.wire.SendOneSided(f.header(), payload, f.serial == 0)
	return true, nil
}

// isCongested is called with mu.
func (o *origin) isCongested(size int) bool {
	return o.written-o.confirmed+o.copied+cost(size) > o.credit
}

// ask has the target confirm all writes so far, unless it is bound to.
func (o *origin) ask() {
	o.mu.Lock()
	o.askAndUnlock()
}

func (o *origin) askAndUnlock() {
	count, asks := o.written, o.asked < o.written && o.lost == nil
	o.asked = count
	o.mu.Unlock()
	if asks {
		o.wire.SendOneSided((&frame{typ: flushFrame, serial: count}).header(), nil, false)
	}
}

// confirm takes the target's count, and asks again while there are more writes. So credit returns without a flush.
func (o *origin) confirm(applied uint64) {
	o.mu.Lock()
	o.confirmed = max(o.confirmed, min(applied, o.written))
	o.asked = max(o.asked, o.confirmed)
	o.settle()
	if o.asked == o.confirmed {
		o.askAndUnlock()
	} else {
		o.mu.Unlock()
	}
}

// flush completes req once all writes and transfers so far have ended.
func (o *origin) flush(req *pml.Request) {
	o.mu.Lock()
	o.flushes = append(o.flushes, flush{req, o.written, o.serial})
	o.settle()
	o.askAndUnlock()
}

// settle completes the flushes that can be. It is called with mu.
func (o *origin) settle() {
	for o.oldest <= o.serial && o.transfers[o.oldest] == nil {
		o.oldest++
	}
	if o.lost == nil && o.confirmed == o.written && o.oldest > o.serial {
		o.unsettled.Store(false)
	}
	done := 0
	for _, f := range o.flushes {
		if f.written > o.confirmed && o.lost == nil || f.serial >= o.oldest {
			break
		}
		f.request.Complete(o.lost)
		done++
	}
	clear(o.flushes[:done])
	if done == len(o.flushes) {
		o.flushes = o.flushes[:0]
	} else {
		o.flushes = o.flushes[done:]
	}
}

func (o *origin) lose(loss error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lost = loss
	for _, t := range o.transfers {
		t.missing, t.err = 0, loss
		o.endIfOver(t)
	}
	o.settle()
}
