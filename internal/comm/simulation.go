package comm

import (
	"fmt"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/simulation"
)

// What a simulation adds to the calls of a rank. Such a rank always has instruments, so no other call pays for it.

// simulation returns that of the rank's job, or nil.
func (r *rank) simulation() *actors.Simulation {
	if r.instruments == nil {
		return nil
	}
	return r.instruments.simulation
}

// searches reports whether the rank is in a simulation whose seed makes all the choices that MPI leaves open.
func (r *rank) searches() bool { return r.simulation() != nil && r.simulation().Searches() }

// enterFootprint tells the simulation what a step of a short collective on the world uses. Its ranks each have a core, and so keep one.
func (r *rank) enterFootprint(world *Comm) {
	k := r.kept
	k.requests = append(k.requests, &pml.Request{Owner: k})
	r.simulation().Uses(r.World(), memory.RegionOf(r), memory.RegionOf(world), memory.RegionOf(k), memory.RegionOfSlice(k.requests), memory.RegionOf(k.requests[0]))
}

var errUnscheduled = fmt.Errorf("%w: the simulation does not schedule this goroutine; start it with Comm.Go", fault.ErrComm)

// isUnscheduled reports whether the caller is a goroutine that must not take part in the rank's simulation.
func (r *rank) isUnscheduled() bool { return r.instruments != nil && r.isOutsideSimulation() }

func (r *rank) isOutsideSimulation() bool {
	return r.instruments.simulation != nil && !r.Ended() && !r.instruments.simulation.IsScheduled()
}

// CheckCaller refuses such a caller.
func (c *Comm) CheckCaller() error {
	if c.owner.isUnscheduled() {
		return errUnscheduled
	}
	return nil
}

// unscheduled returns the error for such a caller of a call on requests.
func (r *rank) unscheduled(call string) error { return r.blame(call, errUnscheduled) }

// beginSimulatedCall lets a search run something else first.
func (r *rank) beginSimulatedCall() {
	if reads := &r.instruments.clockReads; reads.Load() != 0 {
		reads.Store(0)
	}
	if r.searches() && r.simulation().IsScheduled() {
		r.simulation().Preempt()
	}
	r.ExitIfKilled()
}

// yieldToSimulation lets others run and time pass in a call that never waits, but which a program may repeat until its result changes.
func (r *rank) yieldToSimulation() {
	if r.simulation() != nil && r.simulation().IsScheduled() {
		r.Yield()
	}
}

// PollFailures precedes a program's question about failures, which it may repeat until the answer changes. Once the job
// has failed, such a loop keeps its turn, so that the job names it and ends without it.
func (c *Comm) PollFailures() {
	if r := c.owner; r.simulation() != nil && c.Context().Err() == nil {
		r.yieldToSimulation()
		r.ExitIfKilled()
	}
}

// maxClockReads is how often in a row a rank reads the virtual clock before it is taken to be waiting for time to pass.
const maxClockReads = 10_000

// pollClock precedes a read of the clock.
func (r *rank) pollClock() {
	if r.simulation() != nil && r.instruments.clockReads.Add(1) > maxClockReads {
		r.yieldToSimulation()
		r.ExitIfKilled()
	}
}

// Synchronizes implements collectives.Messenger.
func (k *collective) Synchronizes() bool {
	r := k.comm.owner
	return !r.searches() || r.simulation().Synchronizes(uint64(k.comm.ID), uint64(k.identity.Sequence))
}

// Revoke is that of the group, unless a fault has killed the rank.
func (c *Comm) Revoke(cause error) {
	if !c.owner.Killed() {
		c.Group.Revoke(cause)
	}
}

// ExitIfKilled ends the calling goroutine if a fault has killed the rank.
func (c *Comm) ExitIfKilled() { c.owner.ExitIfKilled() }

// awaitNotice waits until the leader knows why a member has left. One that a fault kills does so before its failure is known.
func (l *Leader) awaitNotice() {
	r := l.k.comm.owner
	for r.simulation() != nil && !l.members.isComplete() && l.Err() == nil {
		r.Yield()
	}
}

// A windowRead is a call on a window by which a program may be waiting for another rank. In a simulation, one
// that takes no time must let that rank go on. It is nil in any other job.
type windowRead struct {
	*Win
	began time.Duration
}

func (w *Win) beginRead() *windowRead {
	if s := w.Comm.owner.simulation(); s != nil {
		return &windowRead{w, s.Elapsed()}
	}
	return nil
}

// maxCompared is the bytes by which one read is told from another.
const maxCompared = 64

// end takes what has been read from a place. That is nil after a flush, whose caller reads the memory itself.
func (r *windowRead) end(rank, offset int, data []byte) {
	if r == nil {
		return
	}
	s, repeats := r.Comm.owner.simulation(), 0
	if s.Elapsed() != r.began || !s.IsScheduled() {
		return
	}
	if data != nil {
		read := simulation.Digest(0, uint64(rank), uint64(offset))
		for _, b := range data[:min(len(data), maxCompared)] {
			read = simulation.Digest(read, uint64(b))
		}
		if r.repeats++; read != r.lastRead {
			r.lastRead, r.repeats = read, 0
		}
		repeats = r.repeats
	}
	s.PollMemory(repeats)
}
