package check

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
	"github.com/mpigo/mpigo/internal/typemap"
)

// Sharing finds memory that two ranks of a process have passed to one collective, and that at least one of
// them receives into. The zero value is ready, and any goroutine may call its methods.
//
// It compares the buffers when all members are in the call at once, which the barrier of check brings about.
// A member that has left may have handed its memory on, as through a sync.Pool.
type Sharing struct {
	mu     sync.Mutex
	inside map[CollectiveID]map[int]member // by rank in the world
}

// A CollectiveID names one collective of a job.
type CollectiveID struct {
	Comm     uint64
	Sequence int
}

// A member is a copy of what a claim holds, which its own rank may release at any time.
type member struct {
	call          string
	site          stacks.Site
	reads, writes []typemap.Buffer
}

// Enter adds a rank to a collective that has a number of members in the process, until its claim is released.
// The last of them gets the error, if there is one. No other goroutine may be using the claim.
func (s *Sharing) Enter(id CollectiveID, members, rank int, c *Claim) error {
	c.leave = func() { s.leave(id, rank) }
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inside == nil {
		s.inside = make(map[CollectiveID]map[int]member)
	}
	if s.inside[id] == nil {
		s.inside[id] = make(map[int]member)
	}
	s.inside[id][rank] = member{c.call, c.site, c.reads, c.writes}
	if len(s.inside[id]) < members {
		return nil
	}
	return compare(s.inside[id])
}

func (s *Sharing) leave(id CollectiveID, rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.inside[id], rank)
	if len(s.inside[id]) == 0 {
		delete(s.inside, id)
	}
}

// Disjoint returns an error if two of the ranks have given a call the same memory, all of which it may write.
func Disjoint(call string, ranks []int, buffers []typemap.Buffer) error {
	_, site := stacks.Caller()
	members := make(map[int]member, len(ranks))
	for i, rank := range ranks {
		members[rank] = member{call: call, site: site, writes: buffers[i : i+1]}
	}
	return compare(members)
}

// compare enters the writes in an audit, which refuses a second use of them. Reads may overlap each other.
func compare(members map[int]member) error {
	var all Audit
	ranks, owners := slices.Sorted(maps.Keys(members)), make(map[*Claim]int)
	for _, rank := range ranks {
		c := new(Claim)
		owners[c] = rank
		for _, b := range members[rank].writes {
			if other := all.writer(b); other != nil {
				return errShared(members[rank], owners[other], rank)
			}
			all.addWrite(c, b)
		}
	}
	for _, rank := range ranks {
		for _, b := range members[rank].reads {
			if other := all.writer(b); other != nil {
				return errShared(members[rank], owners[other], rank)
			}
		}
	}
	return nil
}

func errShared(m member, a, b int) error {
	return fmt.Errorf("%w: world ranks %d and %d passed the same writable memory to %s at %v; "+
		"the ranks of a process share its package variables, so give each rank its own buffer",
		fault.ErrBuffer, min(a, b), max(a, b), m.call, m.site)
}
