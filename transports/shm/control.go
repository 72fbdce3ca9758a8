//go:build linux

package shm

import (
	"iter"
	"math/bits"
	"sync/atomic"
)

const (
	wordBits   = 64
	maxSenders = 1 << 14 // their summary takes half of the smallest page
)

// A controlPage is the first page of a process's segment, which all its peers map. It tells
// the process which peers to poll, and the peers whether to wake the process.
//
// A poll visits the active peers: those whose bit is set in summary. Each FIFO also has a
// dormant mark, which is the one word that a send looks at. The invariant is that no record
// goes unnoticed: a peer's bit is set, or its mark is, or whoever has cleared one of them
// is about to set the other. And while the background goroutine sleeps without a deadline,
// the doorbell is armed, and every peer is marked or has rung.
//
//	sender                        receiver
//	claim a record                arm the doorbell, if about to sleep
//	if marked: clear the mark,    for each bit that is set: clear it, mark the peer,
//	  set the bit, ring if armed    and set it again unless all claims are delivered
//
// All these accesses are sequentially consistent, so either the sender sees the mark or
// the receiver sees the claim. It may not see the record yet, and then looks again soon.
// A sender that stops at any point delays no records but its own.
type controlPage struct {
	armed   atomic.Uint32 // of the doorbell
	_       [2*cacheLine - 4]byte
	summary [maxSenders / wordBits]atomic.Uint64 // by FIFO
	robust  robustList                           // the process's own
}

// A summaryBit is one sender's bit in a control page.
type summaryBit struct {
	word *atomic.Uint64
	mask uint64
}

func (d *controlPage) bit(fifo uint32) summaryBit {
	return summaryBit{&d.summary[fifo/wordBits], 1 << (fifo % wordBits)}
}

// set leaves the cache line, which the receiver polls, alone if it can.
func (b summaryBit) set() {
	if b.word.Load()&b.mask == 0 {
		b.word.Or(b.mask)
	}
}

func (b summaryBit) clear() { b.word.And(^b.mask) }

// A peerTable has a module's live peers in the order of the bits of its summary.
type peerTable [][wordBits]*peer

// activePeers yields the peers that a poll visits.
func (m *module) activePeers() iter.Seq[*peer] {
	return func(yield func(*peer) bool) {
		table := *m.table.Load()
		for i := range table {
			for set := m.control.summary[i].Load(); set != 0; set &= set - 1 {
				if p := table[i][bits.TrailingZeros64(set)%wordBits]; p != nil && !yield(p) {
					return
				}
			}
		}
	}
}

// notify makes sure that the peer looks at this process. It follows a claim in the
// peer's FIFO, or a release of room that the peer waits for.
func (p *peer) notify() {
	if p.out.active.Load() == 0 {
		p.activate()
	}
}

// activate lets one of those who have found the dormant mark act on it.
func (p *peer) activate() {
	if p.out.active.Swap(1) != 0 {
		return
	}
	p.remoteBit.set()
	if p.bell.armed.Load() != 0 {
		p.bell.ring()
	}
}

// deactivate marks the peer dormant and reports whether its FIFO is idle. It stays
// active as well if that is not so, or while it has a backlog.
func (p *peer) deactivate() (idle bool) {
	p.localBit.clear()
	p.in.active.Store(0)
	idle = p.in.idle()
	if !idle || p.backlog.pending.Load() {
		p.localBit.set()
	}
	return idle
}

// arm has every peer ring when it next sends, and reports whether all FIFOs are idle.
// The caller must see to the backlogs, which the peers may have made room for already.
func (m *module) arm() (idle bool) {
	m.bell.armed.Store(1)
	idle = true
	for p := range m.activePeers() {
		idle = p.deactivate() && idle
	}
	return idle
}
