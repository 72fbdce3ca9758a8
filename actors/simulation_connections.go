package actors

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
)

// connections holds all of a job.
type connections struct {
	credit int64 // of each

	mu      sync.Mutex
	sources []source                      // by rank, which is the order of the steps, so that it is quicker than a map
	others  map[connectionKey]*connection // for which their source has no room
	all     []*connection                 // by the number that their links have for a process
	latest  atomic.Pointer[connection]    // to have delivered a message, which may have left it idle and in the cache
	next    int                           // to be looked at for reuse
}

// A source is the index of one rank's connections.
type source struct {
	keys   [3]connectionKey
	first  [3]*connection // nil where there is none
	others int
}

func (cs *connections) find(key connectionKey) *connection {
	s := &cs.sources[key.source]
	for i, c := range s.first {
		if c != nil && s.keys[i] == key {
			return c
		}
	}
	if s.others == 0 {
		return nil
	}
	return cs.others[key]
}

func (cs *connections) enter(c *connection) {
	s := &cs.sources[c.key.source]
	if i := slices.Index(s.first[:], nil); i >= 0 {
		s.keys[i], s.first[i] = c.key, c
	} else {
		cs.others[c.key] = c
		s.others++
	}
}

func (cs *connections) remove(c *connection) {
	s := &cs.sources[c.key.source]
	if i := slices.Index(s.first[:], c); i >= 0 {
		s.first[i] = nil
	} else {
		delete(cs.others, c.key)
		s.others--
	}
}

// A job makes minConnections before it reuses any. Then it looks at reuseTries for each that it needs.
const (
	minConnections = 1024
	reuseTries     = 2
)

// farLink returns the link that has received the eager messages of a connection.
func (cs *connections) farLink(number int) *pml.Link {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.all[number].far.Link
}

// takeIdle returns a connection that its ranks no longer need, or nil.
func (cs *connections) takeIdle() *connection {
	if len(cs.all) < minConnections {
		return nil
	}
	c := cs.latest.Swap(nil)
	for tries := 0; c == nil || !c.isIdle(); tries++ {
		if tries == reuseTries {
			return nil
		}
		cs.next = (cs.next + 1) % len(cs.all)
		c = cs.all[cs.next]
	}
	cs.remove(c)
	return c
}
