package actors

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A Visit is a message that lends a rank's buffers to a meeting: a set of ranks
// of one process, counted by the actor of one of them, the host. The last to
// arrive gets the whole party, works on everyone's buffers and completes their
// visits. So a collective costs each rank one message and at most one sleep.
//
// A visit is never withdrawn. Until the party is complete, revoking the
// communicator, a member's failure or the end of the job fails it; after that it is the last guest's
// to complete, whatever happens.
type Visit struct {
	// The envelope names the collective and the guest, and has the signature that
	// all guests must share. After ErrMismatch it is that of a guest who differs.
	Envelope pml.Envelope
	Level    int // tells apart the meetings of one collective
	Guests   int
	Seat     int // 0 to Guests-1
	Lowest   int // of the ranks that the guest stands for
	In, Out  []byte
	Owner    pml.Owner

	// Last says that the visit has completed the party. Earlier leads through
	// the others.
	Last    bool
	Earlier *Visit

	group   *Group
	arrived int // guests up to this one
	outcome chan error
}

// Complete lets the guest go, with err. The caller must not touch v again.
func (v *Visit) Complete(err error) { v.outcome <- err }

// A Patience says what a guest does before it sleeps.
type Patience uint8

// The degrees of patience.
const (
	Sleep Patience = iota
	Yield          // give way a few times
	Spin           // for a guest that has a core to itself
)

// Visit posts v to the actor of host, a rank of c in this process, and returns
// its outcome. If ctx, which may be nil, ends first, it calls interrupt, which
// must revoke c, and goes on waiting.
func (c *Comm) Visit(ctx context.Context, host int, v *Visit, patience Patience, interrupt func()) error {
	job := c.Actor.job
	b := c.Actor.park(visiting)
	c.desertIfEnded()
	v.group, v.Last, v.outcome = c.Group, false, b.outcome
	job.ranks[c.World(host)].box.post(v, false)
	switch patience {
	case Yield:
		for yields := job.yields; yields > 0 && len(v.outcome) == 0; yields-- {
			runtime.Gosched()
		}
	case Spin:
		for polls := spinRounds * spinPolls; polls > 0 && len(v.outcome) == 0; {
			polls--
		}
	case Sleep:
	}
	for stop := ctx; ; {
		var err error
		if stop == nil {
			err = <-b.outcome
		} else {
			select {
			case err = <-b.outcome:
			case <-stop.Done():
				interrupt()
				stop = nil
				continue
			}
		}
		if err != errPoked { //nolint:errorlint // it is never wrapped
			c.Actor.leave(b, changeBy(err == nil))
			return err
		}
		b.poked.Store(false)
		if c.desertIfEnded(); b.state.Load()&summoned != 0 && len(b.outcome) == 0 {
			c.Actor.testifyOfVisit(ctx, b, v)
		}
	}
}

// desertIfEnded revokes a communicator on which a goroutine has outlived its
// rank's body inside a collective.
func (c *Comm) desertIfEnded() {
	if c.Actor.ended.Load() {
		c.Revoke(fmt.Errorf("%w: rank %d returned during a collective", fault.ErrRevoked, c.Rank))
	}
}

// meetings holds the latest visit to each meeting that a rank hosts.
type meetings []*Visit

func (r *Rank) host(v *Visit) {
	if cause := r.obstacle(v); cause != nil {
		v.Complete(cause)
		return
	}
	i := 0
	for i < len(r.meetings) && !r.meetings[i].meets(v) {
		i++
	}
	if i == len(r.meetings) {
		r.meetings = append(r.meetings, nil)
	}
	v.Earlier, v.arrived = r.meetings[i], 1
	if earlier := v.Earlier; earlier != nil {
		if earlier.Envelope.Signature() != v.Envelope.Signature() {
			v.Envelope = earlier.Envelope
			v.Complete(fault.ErrMismatch)
			return
		}
		v.arrived += earlier.arrived
	}
	if r.meetings[i] = v; v.arrived == v.Guests {
		r.meetings = slices.Delete(r.meetings, i, i+1)
		v.Last = true
		v.Complete(nil)
	}
}

// obstacle says why the meeting that v is for cannot take place, or returns nil.
func (r *Rank) obstacle(v *Visit) error {
	if cause := v.group.revoked.Load(); cause != nil {
		return *cause
	}
	if r.job.aborted.Load() {
		return fault.ErrAborted
	}
	if failures := r.job.failures.Load(); failures != nil {
		return failures.Stop(v.group.ID, v.group.Members, v.Envelope.Tag())
	}
	return nil
}

func (v *Visit) meets(w *Visit) bool {
	return v.group == w.group && v.Envelope.Tag() == w.Envelope.Tag() && v.Level == w.Level
}

// disband fails the visits to the meetings that are doomed.
func (r *Rank) disband() {
	r.meetings = slices.DeleteFunc(r.meetings, func(v *Visit) bool {
		cause := r.obstacle(v)
		if cause == nil {
			return false
		}
		for v != nil {
			guest := v
			v = v.Earlier
			guest.Complete(cause)
		}
		return true
	})
}
