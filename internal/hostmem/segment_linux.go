package hostmem

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memfd"
)

// label shows in /proc. It is not a name in any file system.
const label = "mpigo-window"

// A Segment is one process's mapping of memory that the processes of a host share.
// One process creates it and the others attach it. Each commits its part, and when all
// have, they detach and may use the memory. Its methods may be called concurrently.
type Segment struct {
	size   int
	mapped []byte // whole pages

	mu       sync.Mutex
	file     memfd.File // until detached
	server   *server    // the creator's, until detached
	detached bool
	released bool
}

// Create returns a new segment of size bytes, if the host has that much. They are zero.
// Until Detach or Release, other processes can attach the segment with the ticket.
func Create(size int) (_ *Segment, _ Ticket, err error) {
	defer func() { err = fault.Advise(err) }()
	if size <= 0 {
		return nil, Ticket{}, fmt.Errorf("a segment cannot have %d bytes", size)
	}
	if err := admit(size, pages|promises); err != nil {
		return nil, Ticket{}, err
	}
	file, err := memfd.New(label)
	if err != nil {
		return nil, Ticket{}, err
	}
	if err := file.Seal(int64(size)); err != nil {
		file.Close()
		return nil, Ticket{}, err
	}
	s, err := newSegment(file, size)
	if err != nil {
		return nil, Ticket{}, err
	}
	if s.server, err = serve(file, size); err != nil {
		s.Release()
		return nil, Ticket{}, err
	}
	return s, s.server.ticket, nil
}

// Attach maps the segment of a ticket. It waits for a creator that is busy or stopped until ctx ends.
func Attach(ctx context.Context, t Ticket) (*Segment, error) {
	if t.Size <= 0 || t.Size > addressSpace.available {
		return nil, fmt.Errorf("a segment cannot have %d bytes", t.Size)
	}
	file, err := fetch(ctx, t)
	if err != nil {
		return nil, fault.Advise(fmt.Errorf("cannot attach the host's segment: %w", err))
	}
	if err := file.Check(t.Size); err != nil {
		file.Close()
		return nil, err
	}
	return newSegment(file, int(t.Size))
}

// newSegment maps a file, and takes charge of closing it.
func newSegment(file memfd.File, size int) (*Segment, error) {
	page := os.Getpagesize()
	mapped, err := mapShared(file, (size+page-1)&-page)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Segment{size: size, mapped: mapped, file: file}, nil
}

// Bytes returns the memory, which is aligned to a page. Nobody may touch it until all of it
// is committed. After Release it is private and starts as zeros.
func (s *Segment) Bytes() []byte { return s.mapped[:s.size:s.size] }

// Commit allocates the pages of Bytes()[from:to], near the calling thread's processor.
// No access to them, by any process, can then raise SIGBUS. It must precede Detach.
func (s *Segment) Commit(from, to int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.detached:
		return errors.New("the segment is detached")
	case from < 0 || from > to || to > s.size:
		return fmt.Errorf("bytes %d to %d are not within a segment of %d", from, to, s.size)
	case from == to:
		return nil
	}
	return inSteps(to-from, pages|promises, func(i int) int { return to - from - i }, func(i, j int) error {
		if err := s.populate(from+i, from+j); err != nil {
			return fmt.Errorf("not enough memory: %s are asked for, and Linux has refused after %s: %w", inBytes(int64(to-from)), inBytes(int64(i)), err)
		}
		return nil
	})
}

// populate begins with madvise, which fills this process's page table too and lets processes
// allocate in parallel. Linux lacks it before 5.14 and emulators ignore it, so fallocate decides.
func (s *Segment) populate(from, to int) error {
	from &= -os.Getpagesize()
	_ = unix.Madvise(s.mapped[from:to], unix.MADV_POPULATE_WRITE)
	return s.file.Allocate(int64(from), to-from)
}

// Detach closes the segment's descriptors and ends its goroutines, once all processes
// have attached and committed. The memory stays. Further calls do nothing.
func (s *Segment) Detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.detached {
		return
	}
	s.detached = true
	if s.server != nil {
		s.server.stop()
		s.server = nil
	}
	s.file.Close()
}

// Release detaches, and lets go of the shared pages, which Linux frees when all processes
// have. A slice that is kept stays valid and reaches no other data. Further calls do nothing.
func (s *Segment) Release() {
	s.Detach()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.released {
		s.released = true
		retire(s.mapped)
	}
}
