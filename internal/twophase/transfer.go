// Package twophase moves the blocks of a distributed array to and from a file in large pieces.
//
// The array is cut into chunks, each of which is contiguous in the file. A process that reads or
// writes chunks is an aggregator, and has a run of them, its domain. In each round every aggregator
// takes one chunk, and trades its pieces with the processes whose blocks they belong to. All
// processes know where all blocks lie, so each works out its own schedule and no message has a header.
//
// Source: del Rosario, Bordawekar and Choudhary (1993).
// Cost: a few chunks of memory for each process, and lg b steps for each piece of one of b blocks.
package twophase

import (
	"cmp"
	"io"

	"github.com/mpigo/mpigo/internal/typemap"
)

// A Block is a box of the array that is not empty, and belongs to one rank.
type Block struct {
	Box
	Rank, Process int
	Data          typemap.Buffer // known only in its own process
}

// A Transfer is one process's part in writing or reading an array. All but Process, Peers and the
// data of the blocks are the same in each.
type Transfer struct {
	Dims        []int // of the array; at least one
	ElementSize int
	Offset      int64 // of the array in the file
	ChunkSize   int   // the most bytes of a chunk or a message, unless an element has more

	Blocks      []Block // those of a process are together
	Aggregators []int   // the processes that should use the file, if blocks have to be gathered
	Process     int
	Peers       Peers

	// Convert, if not nil, changes whole elements on their way between memory and the file.
	Convert func([]byte)
}

// Peers connects a transfer to other processes, and to the ranks of its own. An error of either
// method ends the transfer, and must release the other processes.
type Peers interface {
	// Exchange sends and receives messages, and waits for all. Those between two processes match in order.
	Exchange(out, in []Message) error
	// Use calls f, which alone may touch the data of the blocks, and may call Exchange.
	Use(f func()) error
}

// A Message goes to or comes from a process.
type Message struct {
	Process int
	Data    typemap.Buffer
}

// A Target is a file that is being written.
type Target interface {
	io.WriterAt
	// Reserve says that the process is about to write all of a stretch.
	Reserve(offset, length int64)
}

// Write writes the blocks, which do not overlap, and leaves the rest of the file as it is. After an
// error of the file it still takes its part in the messages.
func (t *Transfer) Write(file Target) error {
	s := newSchedule(t)
	m := newMover(t, &s.grid, true)
	defer m.release()
	if length := s.solidEnd - s.solidFirst; length > s.length {
		file.Reserve(t.offsetOf(s.solidFirst), int64(length*t.ElementSize))
	}
	w := startWriter(t, file)
	for steps := range s.rounds {
		var own *step
		var buf []byte
		for i := range steps {
			if steps[i].aggregator == t.Process {
				own, buf = &steps[i], w.buffer(s.chunkBytes())
			}
			m.move(&steps[i], buf)
		}
		if own != nil && m.flush() == nil {
			w.submit(&s.grid, own)
		}
		if m.err != nil {
			break
		}
	}
	return cmp.Or(m.flush(), w.stop())
}

// Read fills the blocks, which may overlap in the file. It may also read what lies between them.
// After an error of the file it still takes its part in the messages.
func (t *Transfer) Read(file io.ReaderAt) (err error) {
	s := newSchedule(t)
	m := newMover(t, &s.grid, false)
	defer m.release()
	var chunk buffer
	defer chunk.release()
	for steps := range s.rounds {
		var buf []byte
		for i := range steps {
			if own := &steps[i]; own.aggregator == t.Process {
				buf = chunk.get(s.chunkBytes())
				span := buf[:(own.end-own.first)*t.ElementSize]
				if err == nil {
					_, err = file.ReadAt(span, t.offsetOf(own.first))
				}
				if err != nil {
					clear(span) // it holds another call's data
				} else if t.Convert != nil {
					t.Convert(span)
				}
			}
			m.move(&steps[i], buf)
		}
		if buf != nil {
			_ = m.flush()
		}
		if m.err != nil {
			break
		}
	}
	return cmp.Or(m.flush(), err)
}

// offsetOf returns where the element with an index lies in the file.
func (t *Transfer) offsetOf(index int) int64 { return t.Offset + int64(index)*int64(t.ElementSize) }
