package actors

import (
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A process that this one cannot reach is lost: its ranks count as failed here. It
// is dead only once the launcher says so, because both ends of a broken link lose
// each other and only one is killed. Nothing but a death is passed on to others.

// OutliveProcesses makes the loss of a process the failure of its ranks. Whoever
// calls it sees to it that each loss is followed by Bury for one of the two
// processes, in the same order everywhere, or ends the job.
func (j *Job) OutliveProcesses() { j.recovery.processes.Store(true) }

// Bury fails all that depends on a process which has died for a reason.
func (j *Job) Bury(process int, reason error) {
	j.links[process].Lost(reason)
	j.Do(func() {
		j.dead[process].Store(true)
		close(*j.nextDeath.Swap(new(make(chan struct{}))))
		j.monitor.note(Moved)
		j.onDeath()
	})
}

// lose returns the error for those who need the process. The failures are on
// record before it does.
func (j *Job) lose(loss *fault.Lost) error {
	var failures pml.Failures
	j.recovery.losses[loss.Process].Do(func() {
		for rank, owner := range j.owners {
			if int(owner) == loss.Process {
				failures = append(failures, &pml.Failure{Rank: rank, Cause: loss.Err, Lost: true})
			}
		}
		j.recovery.bereft.Store(true)
		j.enter(failures...)
	})
	if failures != nil {
		j.tellRanks(true)
		j.Do(j.reviewHearsay)
		j.onLoss(loss)
	}
	return fmt.Errorf("%w: %s", fault.ErrProcFailed, loss.Error())
}

// isBereft reports whether the job goes on without some process.
func (j *Job) isBereft() bool { return j.recovery != nil && j.recovery.bereft.Load() }

// relayRevocations passes on those that the rank knows, if a process is lost: that
// may have told only some members of one.
func (r *Rank) relayRevocations() {
	if r.job.isBereft() {
		for _, c := range r.comms.all() {
			c.relay()
		}
	}
}

// isLive reports whether the job actor has not heard that a process is dead.
func (j *Job) isLive(process int) bool { return !j.dead[process].Load() }

// Live returns the processes that are, in rising order. The first coordinates
// what the job does as a whole.
func (j *Job) Live() (processes []int) {
	for p := range j.links {
		if j.isLive(p) {
			processes = append(processes, p)
		}
	}
	return processes
}
