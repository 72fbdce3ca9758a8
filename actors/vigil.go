package actors

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/stacks"
)

// These are what a watcher needs to tell whether a process has come to rest.

// AllParked reports whether every rank that has not returned has a parked call.
func (j *Job) AllParked() bool {
next:
	for _, r := range j.local {
		for range r.berths.occupied() {
			continue next
		}
		if !r.ended.Load() {
			return false
		}
	}
	return true
}

// AllReturned reports whether every rank has.
func (j *Job) AllReturned() bool {
	return !slices.ContainsFunc(j.local, func(r *Rank) bool { return !r.ended.Load() })
}

// Monitor returns what tells of changes in the process.
func (j *Job) Monitor() *Monitor { return &j.monitor }

// Arrivals returns a number that changes whenever a message reaches a rank, which
// the monitor does not show for ranks that never park. It is not settled if one is being received.
func (j *Job) Arrivals() (count uint64, settled bool) {
	for _, r := range j.local {
		if !r.box.acquire() {
			return 0, false
		}
		count += r.matcher.Arrivals()
		if r.box.ring != nil {
			count += uint64(r.box.ring.claimed())
		}
		r.box.release()
	}
	return count, true
}

// Suspect sets the report that goes with the error of the caller's context, should that
// end the job. Nil clears it. Once the context has ended, the ranks' waking changes nothing.
func (j *Job) Suspect(report *string) {
	if j.parent.Err() == nil {
		j.suspicion.Store(report)
	}
}

func (j *Job) withSuspicion(err error) error {
	if report := j.suspicion.Load(); report != nil {
		return fmt.Errorf("%w, after a %s", err, *report)
	}
	return err
}

// bodyFunction is the outermost on the goroutine of a rank's body.
var bodyFunction = sync.OnceValue(func() string { return functionName((*Rank).run) })

func functionName(function any) string {
	return runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
}

// Scope returns what tells the job's goroutines from others in a profile. The
// function launch is the one that runs jobs.
func (j *Job) Scope(everyone bool, launch any) *stacks.Scope {
	return &stacks.Scope{
		Label: j.label, Everyone: everyone, Body: bodyFunction(), Launch: functionName(launch),
		Parks: []string{functionName((*Rank).doze), functionName((*Comm).Visit)},
	}
}
