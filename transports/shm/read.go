//go:build linux

package shm

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/memory"
)

const (
	// The receiver waits for the sender's last piece with spinLoads loads, then yields
	// until yieldTime is up, and then revokes the piece and sleeps.
	spinLoads = 1 << 14
	yieldTime = time.Millisecond
)

// A reader is the receiver's part in transfers. A module has one transfer at a
// time, because its robust list covers one guard. Other copies are plain reads.
type reader struct {
	tid     uint32               // of the thread that holds the robust list, or 0 for no transfers
	from    atomic.Pointer[peer] // the sender of the transfer; whoever has set it owns pinner
	stalled atomic.Bool          // the transfer waits for a sender that is overdue
	pinner  runtime.Pinner
}

// enableTransfers starts the thread that holds the robust list, if the system has
// all that makes a peer's writes safe.
func (m *module) enableTransfers() {
	if !m.singleCopy || !guardsFit || !procIsOurs() {
		return
	}
	held := make(chan uint32)
	m.goroutines.Go(func() {
		m.control.robust.hold(func(tid uint32) {
			held <- tid
			if tid == 0 {
				return
			}
			<-m.ctx.Done()
			// A transfer that begins from now on sees that the module is closed.
			for pause := minPause; m.reader.from.Load() != nil; pause = nextPause(pause) {
				time.Sleep(pause)
			}
		})
	})
	m.reader.tid = <-held
}

// ReadsMemory implements transports.MemoryReader.
func (p *peer) ReadsMemory() bool { return p.memory.cookie != 0 }

// ReadMemory implements transports.MemoryReader. A peer that polls copies a part.
// It never returns while the peer can still write to dst.
func (p *peer) ReadMemory(dst []byte, address uint64) error {
	if !p.ReadsMemory() {
		return errUnreadable
	}
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if len(dst) >= minShared && p.beginTransfer(dst, address) {
		return p.finishTransfer(dst, address)
	}
	return p.memory.readAll(dst, address)
}

// beginTransfer invites the peer to write a part of dst, and reports whether it has.
func (p *peer) beginTransfer(dst []byte, address uint64) bool {
	m, t := p.module, &p.in.transfer
	if m.reader.tid == 0 || !m.reader.from.CompareAndSwap(nil, p) {
		return false
	}
	// Those who take the peer or the module apart say so first, and then look at from.
	// A sender whose piece was revoked may not have come back yet.
	if p.ending.Load() || m.ctx.Err() != nil || t.beingWritten() {
		m.reader.from.Store(nil)
		return false
	}
	m.reader.pinner.Pin(&dst[0])
	t.guard.reset(m.reader.tid)
	m.control.robust.cover(&t.guard)
	t.publish(address, uint64(memory.Address(dst)), splitOf(uint64(len(dst))))
	p.remoteBit.set() // so that the peer's polls see it; one that sleeps is left to sleep
	return true
}

// finishTransfer reads every piece that the peer does not write.
func (p *peer) finishTransfer(dst []byte, address uint64) error {
	m, t, s := p.module, &p.in.transfer, splitOf(uint64(len(dst)))
	read := func(i uint64, front bool) error {
		start, end := s.piece(i, front)
		return p.memory.read(dst[start:end], address+start)
	}
	err := read(0, p.front())
	for i := uint64(1); err == nil && i < s.count && t.claimRead(); i++ {
		p.remoteBit.set() // the peer clears it when it has received no frame for a while
		err = read(i, p.front())
	}
	t.withdraw()
	claims := p.awaitWriter()
	if err == nil && claims&(writing|failed) != 0 {
		err = read(sendersPieces(claims)-1, !p.front())
	}
	m.control.robust.uncover()
	m.reader.pinner.Unpin()
	m.reader.from.Store(nil)
	return err
}

// awaitWriter returns the claims of a transfer with no piece left, once the peer
// can write no more. If they still say that it is writing, its piece is revoked.
func (p *peer) awaitWriter() uint64 {
	t := &p.in.transfer
	for range spinLoads {
		if claims := t.claims.Load(); claims&writing == 0 {
			return claims
		}
	}
	for start := time.Now(); t.beingWritten() && time.Since(start) < yieldTime; {
		runtime.Gosched()
	}
	if t.beingWritten() {
		p.revoke()
	}
	return t.claims.Load()
}

// revoke returns when the peer's piece has ended, or is certain not to be written any
// further. The guard fails a system call that begins later. One that has begun is over
// when the peer has stopped or ended, as neither happens in the middle of it.
func (p *peer) revoke() {
	m, t := p.module, &p.in.transfer
	t.guard.revoke()
	m.reader.stalled.Store(true)
	defer m.reader.stalled.Store(false)
	over := make(chan struct{})
	defer close(over)
	m.goroutines.Go(func() { m.progressUntil(over) })
	for pause := minPause; t.beingWritten() && !p.halted(); pause = nextPause(pause) {
		time.Sleep(pause)
	}
}
