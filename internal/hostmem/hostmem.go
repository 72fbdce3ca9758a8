// Package hostmem allocates the memory of windows: private to a process, or in a
// segment that the processes of a host share.
//
// Linux promises memory that it does not have, and kills a process that then touches
// it. Go's allocator ends a process that is refused memory. So this package compares
// each request with the limits on the process beforehand, and allocates every page
// before it is used. A shortage is then an error that names the limit.
package hostmem

import "github.com/mpigo/mpigo/internal/abstract"

// A Ticket lets another process of the host attach a segment. It has a fixed size
// and no pointers. Whoever holds it can read and write the segment.
type Ticket struct {
	Socket abstract.Name // where the creator hands out the descriptor
	Secret [32]byte
	Size   int64
}
