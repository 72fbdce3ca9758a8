package progress

import (
	"context"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/memory"
)

// A slot is where one call of a rank parks. The rank's slots are how a dump finds its calls.
type slot struct {
	sleeper
	observer pml.Observer
	index    int  // in slots.all
	asked    bool // by a dump, which the occupant must answer once
}

// slots are those of one rank, which seldom needs more than one.
type slots struct {
	all  []*slot // those in use come first
	used int
}

func (ss *slots) take(scheduler *Scheduler, rank int) *slot {
	if ss.used == len(ss.all) {
		s := &slot{sleeper: scheduler.newSleeper(), index: ss.used}
		s.observer.Init(s.wake)
		ss.all = append(ss.all, s)
		if s.simulated != nil {
			scheduler.policy.Simulation.Uses(rank, append(s.simulated.Footprint(), memory.RegionOf(s))...)
		}
	}
	ss.used++
	return ss.all[ss.used-1]
}

// put has s change places with the last that is in use.
func (ss *slots) put(s *slot) {
	ss.used--
	last := ss.all[ss.used]
	s.index, last.index = last.index, s.index
	ss.all[s.index], ss.all[last.index] = s, last
}

// park sleeps until need of reqs are done or one has failed, but may return sooner. It reports
// false if ctx has ended. Sleeping costs one wake-up, not one for each request.
func (r *Rank) park(ctx context.Context, reqs []*pml.Request, need int) (woken bool) {
	s := r.slots.take(r.Scheduler, r.box.Matcher.Rank())
	r.Monitor.Record(Waited)
	r.ArmTasks()
	r.watch()
	r.registerPoller(s)
	for again := true; again; {
		waits := s.observer.Watch(reqs, need)
		r.unlockAndKick(reqs)
		r.help(reqs)
		woken = !waits || s.sleep(ctx)
		r.box.Lock()
		s.observer.Forget(reqs)

		again = s.asked && woken && !pml.Suffice(reqs, need)
		if again {
			r.describeCall(ctx, reqs, need)
		} else {
			r.Monitor.Record(changeBy(r.Monitor.Change() == Progressed || slices.ContainsFunc(reqs, succeeded)))
		}
		if s.asked {
			s.asked = false
			r.dump.pending.Done()
		}
	}
	r.unregisterPoller(s)
	r.unwatch()
	r.slots.put(s)
	return woken
}

func succeeded(req *pml.Request) bool { return req.Done() && req.Err == nil }

// IsParked reports whether some call of the rank is.
func (r *Rank) IsParked() bool { return r.slots.used > 0 }

// Parking is the function in which a parked goroutine is.
var Parking = (*sleeper).sleep
