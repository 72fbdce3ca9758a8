package pml

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

const (
	// messageOverhead is at least the size of a Message with its share of a table.
	messageOverhead = 192

	// Payloads are pooled in classes of a power of two, from 16 B to 128 KiB.
	smallestClass = 4
	classes       = 14
)

// A Pool holds the messages of one process that wait for their receive, and
// keeps their memory within a limit.
//
// Senders check the limit with every message, so they read a flag that seldom
// changes, and the contended counter only when the flag is up. The flag may lag
// by one Copy per goroutine, which bounds the overshoot.
type Pool struct {
	limit      int64
	threshold  int64 // the flag is up while more than this is used
	nearlyFull atomic.Bool
	pools      *[classes]sync.Pool
	link       func(process int) *Link // each has credits of its own
	_          [64]byte
	used       atomic.Int64
	_          [64]byte
}

// NewPool returns a pool for payloads of up to largest bytes, with limit bytes
// for the messages of this process.
func NewPool(limit int64, largest int, link func(process int) *Link) *Pool {
	p := &Pool{limit: limit, threshold: limit - cost(capacity(largest)), pools: new([classes]sync.Pool), link: link}
	p.nearlyFull.Store(p.threshold < 0)
	return p
}

func class(size int) int { return bits.Len(uint(max(size, 1)-1) >> smallestClass) }

func capacity(size int) int {
	if c := class(size); c < classes {
		return 1 << (c + smallestClass)
	}
	return size
}

func cost(capacity int) int64 { return int64(capacity) + messageOverhead }

// Admits reports whether there is room for an eager message of size bytes.
func (p *Pool) Admits(size int) bool { return !p.nearlyFull.Load() || p.hasRoom(size) }

//go:noinline
func (p *Pool) hasRoom(size int) bool { return p.used.Load()+cost(capacity(size)) <= p.limit }

// Copy returns a lasting copy of a transient message.
func (p *Pool) Copy(transient *Message) *Message {
	e, data, send := &transient.Envelope, transient.data(), transient.Send
	size := data.Size()
	var m *Message
	if c := class(size); c < classes {
		m, _ = p.pools[c].Get().(*Message)
	}
	if m == nil {
		m = &Message{Payload: make([]byte, 0, capacity(size)), kept: true}
	}
	m.Envelope, m.Payload, m.Send = *e, m.Payload[:size], send
	data.Pack(m.Payload, 0)
	if send == nil {
		p.charge(e, cost(cap(m.Payload)))
	}
	return m
}

// discard ends the life of m, of either sort.
func (p *Pool) discard(m *Message) {
	if !m.kept {
		return
	}
	if m.Send == nil {
		p.charge(&m.Envelope, -cost(cap(m.Payload)))
	}
	m.Send, m.placeholder = nil, false
	if c := class(cap(m.Payload)); c < classes {
		p.pools[c].Put(m)
	}
}

func (p *Pool) charge(e *Envelope, bytes int64) {
	if e.Kind() == relayed {
		p.link(e.Dest()).hold(bytes)
	} else if full := p.used.Add(bytes) > p.threshold; full != p.nearlyFull.Load() {
		p.nearlyFull.Store(full)
	}
}
