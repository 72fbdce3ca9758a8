//go:build linux

package shm

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/memfd"
)

// segmentName labels a segment in /proc. It is not a name in any file system.
const segmentName = "mpigo-shm"

// A segment is the memfd of one receiver: its control page, and then a FIFO for
// each sender. Its size is sealed, and each part is allocated before anybody uses
// it, so no access to it can raise SIGBUS.
type segment struct{ memfd.File }

// newSegment returns a segment that has only its first page.
func newSegment() (segment, error) {
	file, err := memfd.New(segmentName)
	if err != nil {
		return segment{}, err
	}
	if err := file.Allocate(0, os.Getpagesize()); err != nil {
		file.Close()
		return segment{}, fmt.Errorf("no memory to share: %w", err)
	}
	return segment{file}, nil
}

// seal sets the size for good, with room for up to so many senders. That takes no memory.
func (s segment) seal(senders int) error { return s.Seal(segmentSize(senders)) }

// allocateFIFO allocates what a FIFO begins with. Its sender allocates the rest.
func (s segment) allocateFIFO(g geometry, i int) error {
	return s.Allocate(g.offset(i), g.sizeWith(g.arenaAtFirst()))
}

// check confirms that a peer's segment has, and will always have, the FIFOs that it is said to.
func (s segment) check(senders int) error {
	g := geometryFor(senders)
	return s.Check(g.offset(senders))
}

func (s segment) mapControlPage() (mapping, error) {
	return mapPages(int(s.File), 0, os.Getpagesize(), unix.MAP_POPULATE)
}

// mapFIFO maps a whole FIFO, of which at least what it begins with is then allocated.
func (s segment) mapFIFO(g geometry, i int) (mapping, error) {
	if !growsOnUse() {
		if err := s.allocateFIFO(g, i); err != nil { // the segment's owner may expect it to grow
			return nil, fmt.Errorf("no memory to share: %w", err)
		}
		return mapPages(int(s.File), g.offset(i), g.fifoSize(), unix.MAP_POPULATE)
	}
	b, err := mapPages(int(s.File), g.offset(i), g.fifoSize(), 0)
	if err != nil {
		return nil, err
	}
	if err := b[:g.sizeWith(g.arenaAtFirst())].populate(); err != nil {
		b.unmap()
		return nil, fmt.Errorf("no memory to share: %w", err)
	}
	return b, nil
}
