//go:build linux

package shm

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/extension"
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
func (e *endpoint) ReadsMemory() bool {
	p := e.made.Load()
	return p != nil && p.attached.Load() && p.memory.cookie != 0
}

// ReadMemory implements transports.MemoryReader.
func (e *endpoint) ReadMemory(dst []byte, address uint64) error {
	result := make(chan error, 1)
	e.StartRead(dst, address, func(err error) { result <- err })
	return <-result
}

var _ extension.AsyncReader = (*endpoint)(nil)

// StartRead implements extension.AsyncReader. A peer that polls copies a part. It never
// calls done while the peer can still write to dst.
func (e *endpoint) StartRead(dst []byte, address uint64, done func(error)) {
	switch p := e.use(); {
	case !e.ReadsMemory():
		done(errUnreadable)
	case p.ctx.Err() != nil:
		done(context.Cause(p.ctx))
	case len(dst) >= minShared && p.beginTransfer(dst, address):
		p.finishTransfer(dst, address, done)
	default:
		done(p.memory.readAll(dst, address))
	}
}

// SetAwaited implements extension.AsyncReader.
func (e *endpoint) SetAwaited(serial uint64) {
	if e.ReadsMemory() {
		e.use().out.awaited.Store(serial)
	}
	runtime.KeepAlive(e.module)
}

// Awaited implements extension.AsyncReader.
func (e *endpoint) Awaited() (serial uint64) {
	if e.ReadsMemory() {
		serial = e.use().in.awaited.Load()
	}
	runtime.KeepAlive(e.module)
	return serial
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

// finishTransfer reads every piece that the peer does not write. It leaves the wait for an
// overdue piece to a goroutine, as the caller may be the one that drives a transport.
func (p *peer) finishTransfer(dst []byte, address uint64, done func(error)) {
	t, s := &p.in.transfer, splitOf(uint64(len(dst)))
	err := p.readPiece(dst, address, 0, p.front())
	for i := uint64(1); err == nil && i < s.count && t.claimRead(); i++ {
		p.remoteBit.set() // the peer clears it when it has received no frame for a while
		err = p.readPiece(dst, address, i, p.front())
	}
	t.withdraw()
	if p.awaitWriter() {
		done(p.endTransfer(dst, address, err))
		return
	}
	cause := err
	p.module.goroutines.Go(func() {
		p.revoke()
		done(p.endTransfer(dst, address, cause))
	})
}

func (p *peer) readPiece(dst []byte, address, i uint64, front bool) error {
	start, end := splitOf(uint64(len(dst))).piece(i, front)
	return p.memory.read(dst[start:end], address+start)
}

// endTransfer is called once the peer can write no more, with the result so far. It reads
// the piece that the peer has failed to write, or had revoked.
func (p *peer) endTransfer(dst []byte, address uint64, err error) error {
	m := p.module
	if claims := p.in.transfer.claims.Load(); err == nil && claims&(writing|failed) != 0 {
		err = p.readPiece(dst, address, sendersPieces(claims)-1, !p.front())
	}
	m.control.robust.uncover()
	m.reader.pinner.Unpin()
	m.reader.from.Store(nil)
	return err
}

// awaitWriter reports whether the peer finishes its last piece in time.
func (p *peer) awaitWriter() bool {
	t := &p.in.transfer
	for range spinLoads {
		if !t.beingWritten() {
			return true
		}
	}
	for start := time.Now(); t.beingWritten() && time.Since(start) < yieldTime; {
		runtime.Gosched()
	}
	return !t.beingWritten()
}

// revoke returns when the peer's piece has ended, or is certain not to be written any
// further. The guard fails a system call that begins later. One that has begun is over
// when the peer has stopped or ended, as neither happens in the middle of it.
func (p *peer) revoke() {
	m, t := p.module, &p.in.transfer
	t.guard.revoke()
	m.reader.stalled.Store(true)
	defer m.reader.stalled.Store(false)
	for pause := minPause; t.beingWritten() && !p.halted(); pause = nextPause(pause) {
		time.Sleep(pause)
	}
}
