package osc

import (
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
)

// A locker makes the claims of this process on the locks in one other.
type locker struct {
	wire *pml.Link
	host Host

	mu         sync.Mutex
	lost       error
	serial     uint64
	open       int // the claims that await their unlock
	unanswered map[uint64]*pml.Request
}

func (k *locker) isIdle() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.open == 0
}

// claim returns the serial by which the peer knows it. An unlock must follow, whatever the answer.
func (k *locker) claim(f *frame, req *pml.Request) uint64 {
	k.mu.Lock()
	if k.unanswered == nil {
		k.unanswered = make(map[uint64]*pml.Request)
	}
	k.serial++
	k.open++
	f.serial, k.unanswered[k.serial] = k.serial, req
	lost := k.lost
	k.mu.Unlock()
	if lost != nil {
		k.complete(f.serial, lost)
	} else {
		k.wire.SendOneSided(f.header(), nil, false)
	}
	return f.serial
}

// complete ends the wait for a claim, unless that is over, and reports whether it has.
func (k *locker) complete(serial uint64, err error) bool {
	k.mu.Lock()
	req := k.unanswered[serial]
	delete(k.unanswered, serial)
	k.mu.Unlock()
	if req != nil {
		req.Complete(err)
	}
	return req != nil
}

// answered takes a verdict. A refusal waits for the news of the failure, or else for the loss of the peer.
func (k *locker) answered(f *frame) error {
	v, serial := verdict{int(f.value) - 1, f.flag}, f.serial
	switch {
	case f.value > pml.MaxRanks:
		return pml.ErrFrame
	case v.failed != noRank:
		k.host.AfterFailure(v.failed, func() { k.complete(serial, v.err()) })
	case f.flag:
		k.complete(serial, errGone)
	default:
		k.complete(serial, nil)
	}
	return nil
}

func (k *locker) unlock(serial uint64, reason leaveReason) {
	k.mu.Lock()
	k.open--
	lost := k.lost
	k.mu.Unlock()
	if lost == nil {
		k.wire.SendOneSided((&frame{typ: unlockFrame, serial: serial, value: uint64(reason)}).header(), nil, false)
	}
}

func (k *locker) lose(loss error) {
	k.mu.Lock()
	unanswered := k.unanswered
	k.unanswered, k.lost = nil, loss
	k.mu.Unlock()
	for _, req := range unanswered {
		req.Complete(loss)
	}
}
