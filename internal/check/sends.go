package check

import (
	"sync"

	"github.com/mpigo/mpigo/internal/stacks"
)

// Sends remembers the line of the latest send with each envelope. Such messages are received in order,
// so if any of them is never received, the latest is not. The zero value is ready, and any goroutine may use it.
type Sends struct {
	mu    sync.Mutex
	sites map[Envelope]stacks.Site
}

// An Envelope is that of a message. Its ranks are in the world.
type Envelope struct {
	Comm              uint64
	Source, Dest, Tag int
}

// maxSends bounds the memory for a program that keeps using new tags or communicators.
const maxSends = 1 << 16

// Add records a send.
func (s *Sends) Add(e Envelope, site stacks.Site) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sites == nil || len(s.sites) == maxSends {
		s.sites = make(map[Envelope]stacks.Site)
	}
	s.sites[e] = site
}

// Site returns the line, which is zero if the send was in another process or has been forgotten.
func (s *Sends) Site(e Envelope) stacks.Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sites[e]
}
