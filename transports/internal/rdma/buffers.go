package rdma

import (
	"errors"
	"fmt"
	"sync"
)

// MaxPrefix is the most bytes of a message that a provider may take for itself.
const MaxPrefix = 16

const (
	eagerLimit = 8 << 10
	// BufferSize is that of the longest message, with its prefix and head, in whole cache lines.
	BufferSize = eagerLimit + 64

	slabBuffers = 64
	slabSize    = slabBuffers * BufferSize
)

func wholeSlabs(buffers int) int { return (buffers + slabBuffers - 1) / slabBuffers * slabBuffers }

// A buffer is registered memory for one message. Every request and receive holds one
// until its completion is polled, and has its ID. A write or read of a region leaves it empty.
type buffer struct {
	Span
	id int
	task
}

// A task is what a buffer is in use for.
type task struct {
	endpoint  *endpoint // nil in the shared queue
	receiving bool
	// This keeps a user's memory from the collector for as long as a provider may know its address.
	request  Request
	transfer *transfer // of a write or read
	copyTo   []byte    // where the bytes belong, if it reads into the buffer
}

// A pool holds a module's buffers. It grows by a slab at a time, and never shrinks.
// Whoever has reserved some may take as many at any time.
type pool struct {
	firstID int
	growing sync.Mutex // comes before the module's mu, which guards the rest

	slabs    []*slab
	free     []*buffer
	reserved int
}

type slab struct {
	region  *region
	buffers [slabBuffers]buffer
}

func (p *pool) byID(id int) *buffer {
	i := uint(id - p.firstID)
	return &p.slabs[i/slabBuffers].buffers[i%slabBuffers]
}

func (p *pool) take() *buffer {
	b := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return b
}

func (p *pool) put(b *buffer) {
	b.task = task{}
	p.free = append(p.free, b)
}

func (p *pool) add(r *region) {
	s := &slab{region: r}
	for i := range s.buffers {
		s.buffers[i] = buffer{Span: r.span(r.bytes[i*BufferSize:][:BufferSize:BufferSize]), id: p.firstID + len(p.slabs)*slabBuffers + i}
		p.free = append(p.free, &s.buffers[i])
	}
	p.slabs = append(p.slabs, s)
}

func (p *pool) close() (err error) {
	for _, s := range p.slabs {
		err = errors.Join(err, s.region.release())
	}
	return err
}

// reserve grows the pool until it has n buffers to spare, and reserves them. The caller
// holds growing and mu, and mu is released meanwhile.
func (m *Module) reserve(n int) error {
	p := &m.buffers
	for p.reserved+n > len(p.slabs)*slabBuffers {
		m.mu.Unlock()
		r, err := m.registerBuffers(slabSize)
		m.mu.Lock()
		if err != nil {
			return err
		}
		p.add(r)
	}
	p.reserved += n
	return nil
}

func (m *Module) registerBuffers(size int) (*region, error) {
	r, err := m.register(make([]byte, size), Buffers)
	if err != nil {
		return nil, fmt.Errorf("cannot register %d KiB of buffers: %w", (size+1023)>>10, err)
	}
	return r, nil
}
