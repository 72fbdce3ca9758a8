package comm

import "sync"

// A Scratch is memory that a call needs only until it returns.
type Scratch struct {
	Send, Recv [][]byte // the parts of a v-form; empty at first

	bytes   []byte
	extents []extent
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// TakeScratch returns one. Release must follow.
func TakeScratch() *Scratch { return scratches.Get().(*Scratch) }

// Release lets another call have s.
func (s *Scratch) Release() {
	clear(s.Send)
	clear(s.Recv)
	s.Send, s.Recv = s.Send[:0], s.Recv[:0]
	scratches.Put(s)
}
