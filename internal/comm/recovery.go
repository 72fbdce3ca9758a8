package comm

import (
	"maps"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
)

// Failure returns that of a member, or nil if none is known.
func (c *Comm) Failure(member int) *pml.Failure { return c.failures().Of(c.Members.World(member)) }

func (c *Comm) failures() *pml.Failures { return c.owner.process.Job.Failures.Known() }

// AckFailed is Failed, and records that the program knows of those.
func (c *Comm) AckFailed() []int { return c.owner.AckFailed(c.Group) }

// hasRecovery reports whether the rank's job goes on after a rank has failed.
func (r *rank) hasRecovery() bool { return r.comms.all != nil }

// openBlocking is openCollective for a blocking call, during which another goroutine may fail the rank.
func (c *Comm) openBlocking() (tag int) {
	c.owner.Lock()
	defer c.owner.Unlock()
	return c.openCollective()
}

func (c *Comm) closeBlocking(tag int) {
	c.owner.Lock()
	defer c.owner.Unlock()
	c.closeCollective(tag)
}

// keptFreed is how many freed communicators a rank remembers. A body that fails has often just
// freed those that its peers are still using.
const keptFreed = 32

// A commList holds a rank's communicators, in a job that outlives its ranks.
type commList struct {
	all   map[pml.Context]*Comm // nil in any other
	freed []*Comm               // those of all that are, the latest last
}

func (l *commList) markFreed(c *Comm) {
	if l.all != nil {
		l.freed = append(l.freed, c)
	}
	if len(l.freed) > keptFreed {
		if oldest := l.freed[0]; l.all[oldest.ID] == oldest { // or else its id is in use again
			delete(l.all, oldest.ID)
		}
		l.freed = slices.Delete(l.freed, 0, 1)
	}
}

// register lists a new communicator, which may have been revoked before the rank knew it.
func (r *rank) register(c *Comm) {
	r.Lock()
	defer r.Unlock()
	r.comms.all[c.ID] = c
	if r.process.Job.Failures.HasLostProcess() {
		c.Relay()
	}
}

// RelayRevocations implements actors.Client.
func (r *rank) RelayRevocations() {
	for _, c := range r.comms.all {
		c.Relay()
	}
}

// RelayRevocation implements actors.Client.
func (r *rank) RelayRevocation(id pml.Context) {
	if c := r.comms.all[id]; c != nil {
		c.Relay()
	}
}

// Progress implements actors.Client.
func (r *rank) Progress() map[pml.Context]pml.Progress {
	r.Lock()
	defer r.Unlock()
	progress := make(map[pml.Context]pml.Progress)
	for _, c := range r.comms.all {
		progress[c.ID] = pml.Progress{Started: int(c.started.Load()), Open: slices.Sorted(maps.Keys(c.open))}
	}
	return progress
}
