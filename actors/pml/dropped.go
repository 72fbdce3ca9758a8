package pml

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"
)

// maxLeftovers is for how many communicators a process keeps a collective's message.
const maxLeftovers = 64

// Dropped records the messages that a process has dropped, because their receiver had returned or
// had freed the communicator, or their sender had returned.
type Dropped struct {
	mu        sync.Mutex
	messages  []Unreceived // point to point: the first few to each rank, on communicators that are not known to be revoked
	listed    map[int]int  // how many of those, by destination
	cancelled []Unreceived // the first few sends that the return of their rank has withdrawn
	leftovers []leftover   // of collectives: one of each communicator that is not known to be revoked

	// revoked has a bit for each generation, by leader. A message may come long after its
	// communicator has gone, and so this must last as long as the job.
	revoked map[int]*bitset.BitSet
}

type leftover struct {
	Unreceived
	failed *FailedMembers // nil if the members were no longer known
}

// hasFailedMember reports whether a member may be among the failures.
func (l leftover) hasFailedMember(failures *Failures) bool {
	return failures != nil && (l.failed == nil || len(l.failed.In(failures)) > 0)
}

func (d *Dropped) addMessage(u Unreceived) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.listed[u.Dest] == maxListed || d.isRevoked(u.Comm) {
		return
	}
	if d.listed == nil {
		d.listed = make(map[int]int)
	}
	d.messages = append(d.messages, u)
	d.listed[u.Dest]++
}

func (d *Dropped) addLeftover(l leftover, failures *Failures) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.leftovers) < maxLeftovers && d.find(l.Comm) < 0 && !d.isRevoked(l.Comm) && !l.hasFailedMember(failures) {
		d.leftovers = append(d.leftovers, l)
	}
}

func (d *Dropped) find(c Context) int {
	return slices.IndexFunc(d.leftovers, func(l leftover) bool { return l.Comm.ID() == c.ID() })
}

func (d *Dropped) isRevoked(c Context) bool {
	generations := d.revoked[c.leader()]
	return generations != nil && generations.Test(c.generation())
}

// revoke excuses the messages of a communicator. Their receiver may have freed it before it heard of the revocation.
func (d *Dropped) revoke(c Context) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isRevoked(c) {
		return
	}
	if d.revoked == nil {
		d.revoked = make(map[int]*bitset.BitSet)
	}
	if d.revoked[c.leader()] == nil {
		d.revoked[c.leader()] = new(bitset.BitSet)
	}
	d.revoked[c.leader()].Set(c.generation())
	if i := d.find(c); i >= 0 {
		d.leftovers = slices.Delete(d.leftovers, i, i+1)
	}
	d.messages = slices.DeleteFunc(d.messages, func(u Unreceived) bool {
		excused := u.Comm.ID() == c.ID()
		if excused {
			d.listed[u.Dest]--
		}
		return excused
	})
}

// Some returns those that it has kept.
func (d *Dropped) Some() []Unreceived {
	d.mu.Lock()
	defer d.mu.Unlock()
	kept := slices.Clone(d.messages)
	for _, l := range d.leftovers {
		kept = append(kept, l.Unreceived)
	}
	return kept
}

// AddCancelled records a send that its rank has returned without waiting for.
func (d *Dropped) AddCancelled(source int, e *Envelope) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.cancelled) < maxListed {
		d.cancelled = append(d.cancelled, sentBy(source, e))
	}
}

// Cancelled returns those that it has kept.
func (d *Dropped) Cancelled() []Unreceived {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.cancelled)
}

// Explains reports whether this process knows why a communicator has a dropped message: it was
// revoked, or a member has failed.
func (d *Dropped) Explains(c Context, failures *Failures) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := d.find(c)
	return d.isRevoked(c) || i >= 0 && d.leftovers[i].hasFailedMember(failures)
}
