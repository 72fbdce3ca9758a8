package twophase

import (
	"io"
	"runtime"
	"sync"

	"github.com/bits-and-blooms/bitset"
)

// queuedChunks is how many chunks an aggregator may be gathering or writing.
const queuedChunks = 3

// A writer writes chunks on a goroutine of its own, while the next ones are gathered. In a process
// with one thread that would gain nothing, and there it writes each chunk while that is in the cache.
type writer struct {
	*Transfer
	file    io.WriterAt
	slots   [queuedChunks]slot
	next    int
	queue   chan *slot // nil without the goroutine
	running sync.WaitGroup
	err     error // the first; it belongs to the goroutine until stop
}

// A slot holds a chunk on its way to the file.
type slot struct {
	buffer
	busy    sync.WaitGroup
	first   int    // the index of its first element
	data    []byte // from there to its last
	gaps    bool
	covered bitset.BitSet // if there are gaps, the elements that are to be written
}

func startWriter(t *Transfer, file io.WriterAt) *writer {
	w := &writer{Transfer: t, file: file}
	if runtime.GOMAXPROCS(0) == 1 {
		return w
	}
	w.queue = make(chan *slot, queuedChunks)
	w.running.Go(func() {
		for s := range w.queue {
			w.write(s)
			s.busy.Done()
		}
	})
	return w
}

// buffer returns the memory in which to gather the next chunk.
func (w *writer) buffer(size int) []byte {
	s := &w.slots[w.next]
	s.busy.Wait()
	return s.get(size)
}

// submit queues the chunk that has been gathered.
func (w *writer) submit(g *grid, gathered *step) {
	s, span, length := &w.slots[w.next], gathered.end-gathered.first, 0
	for i := range gathered.pieces {
		length += gathered.pieces[i].length
	}
	s.first, s.data, s.gaps = gathered.first, (*s.bytes)[:span*g.element], length < span
	if s.gaps {
		s.cover(g, gathered.pieces)
	}
	if w.Convert != nil {
		w.Convert(s.data)
	}
	if w.queue == nil {
		w.write(s)
		return
	}
	w.next = (w.next + 1) % len(w.slots)
	s.busy.Add(1)
	w.queue <- s
}

func (s *slot) cover(g *grid, pieces []piece) {
	s.covered.ClearAll()
	for i := range pieces {
		p := &pieces[i]
		run := min(p.Dims[len(p.Dims)-1], p.length)
		for position := p.position; position < p.position+p.length; position += run {
			from := g.indexOf(&p.Box, position) - s.first
			s.covered.FlipRange(uint(from), uint(from+run))
		}
	}
}

// write skips the gaps. Reading them in order to write them back could undo another's write.
func (w *writer) write(s *slot) {
	if !s.gaps {
		w.writeElements(s, 0, len(s.data)/w.ElementSize)
		return
	}
	for from, more := s.covered.NextSet(0); more; {
		to, found := s.covered.NextClear(from)
		if !found {
			to = s.covered.Len()
		}
		w.writeElements(s, int(from), int(to))
		from, more = s.covered.NextSet(to)
	}
}

func (w *writer) writeElements(s *slot, from, to int) {
	if w.err == nil {
		_, w.err = w.file.WriteAt(s.data[from*w.ElementSize:to*w.ElementSize], w.offsetOf(s.first+from))
	}
}

// stop waits for what has been submitted, and returns the first error.
func (w *writer) stop() error {
	if w.queue != nil {
		close(w.queue)
	}
	w.running.Wait()
	for i := range w.slots {
		w.slots[i].release()
	}
	return w.err
}
